// The job handlers for schedules and groups.

import { findBinding } from "../../store/service/bindings.ts";
import { findGroup } from "../../store/service/groups.ts";
import {
  fence,
  type GroupPayload,
  groupJob,
  jobNames,
  type SchedulePayload,
} from "../../store/service/jobs.ts";
import type { JobHandler } from "../service.ts";
import { closeGroup } from "./groups.ts";
import { closeWindows } from "./windows.ts";

/** The queue has found the job due, so it counts as due even if this machine's clock is behind. */
function clampNow(at: number): number {
  return Math.max(Date.now(), at);
}

/** Queues an execution for each window of a schedule that has ended. */
export const scheduleHandler: JobHandler = {
  name: jobNames.schedule,

  run: ({ tables }, payload, { lease }) =>
    tables.write(async (writer) => {
      const { tenant, id, at } = payload as SchedulePayload;
      await fence(writer, lease);

      const row = await findBinding(writer, tenant, id);
      if (row?.next_run_at === at) await closeWindows(writer, row, clampNow(at));
    }),
};

/** A group has one job at a time. If the quiet period has restarted, the job queues its successor. */
export const groupHandler: JobHandler = {
  name: jobNames.group,

  run: ({ tables }, payload, { lease }) =>
    tables.write(async (writer) => {
      const { at, ...key } = payload as GroupPayload;
      await fence(writer, lease);
      await closeGroup(writer, key, clampNow(at));

      const next = (await findGroup(writer, key))?.due_at;
      if (typeof next === "number") writer.enqueue(groupJob(key, next));
    }),
};
