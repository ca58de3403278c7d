import { messageOf } from "../../core/error.ts";
import { bindingById, nextSchedules } from "../../store/service/bindings.ts";
import { nextGroups } from "../../store/service/groups.ts";
import type { Writer } from "../../store/service/tables.ts";
import { queueChore } from "../executions/work.ts";
import type { Chore, Service } from "../service.ts";
import { closeGroup } from "./groups.ts";
import { closeWindows } from "./windows.ts";

const mostInTurn = 20;
const longestPauseMs = 500;

interface Due {
  readonly at: number;
  close(writer: Writer, now: number): Promise<void>;
}

/** Queues an execution for each window that has ended and each group that has gone quiet. */
export const triggers: Chore = {
  name: "triggers",

  async turn(service) {
    const waiting = await upcoming(service);
    const now = Date.now();
    const due = waiting.filter(({ at }) => at <= now);
    if (due.length === 0) return Math.min(longestPauseMs, ...waiting.map(({ at }) => at - now));

    const closed = await Promise.allSettled(
      due.map(({ close }) => service.tables.write((writer) => close(writer, Date.now()))),
    );
    service.wake(queueChore);

    const failures = closed.filter((each) => each.status === "rejected");
    for (const { reason } of failures)
      service.log.error({ reason: messageOf(reason) }, "A trigger could not be run");

    return failures.length > 0 ? longestPauseMs : 0;
  },
};

async function upcoming({ tables }: Service): Promise<Due[]> {
  const schedules = (await nextSchedules(tables, mostInTurn)).map(
    ({ tenant, id, next_run_at }): Due => ({
      at: next_run_at,
      async close(writer, now) {
        const row = await bindingById(writer, tenant, id);
        if (row) await closeWindows(writer, row, now);
      },
    }),
  );
  const groups = (await nextGroups(tables, mostInTurn)).map(
    ({ due_at, ...key }): Due => ({
      at: due_at,
      close: (writer, now) => closeGroup(writer, key, now),
    }),
  );

  return [...schedules, ...groups];
}
