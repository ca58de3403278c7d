// The job handler for dispatches.

import { type AttemptPayload, fence, jobNames } from "../../store/service/jobs.ts";
import { findDispatch } from "../../store/service/outbox.ts";
import type { JobHandler } from "../service.ts";
import { demandConnection, readPublishedSettings } from "../shared-settings.ts";
import { claimDispatch, deliver } from "./deliver.ts";
import type { DispatchMessage } from "./enqueue.ts";

/** Delivers each dispatch at least once. */
export const dispatchHandler: JobHandler = {
  name: jobNames.dispatch,

  async run(service, payload, job) {
    const { tenant, id, tries } = payload as AttemptPayload;
    const published = service.shared && (await readPublishedSettings(service.tables));

    const claimed = await service.tables.write(async (writer) => {
      await fence(writer, job.lease);

      const row = await findDispatch(writer, tenant, id);
      if (row?.attempts !== tries || row.due_at === null) return undefined;

      if (published) demandConnection(JSON.parse(row.message) as DispatchMessage, published, process.env);
      return claimDispatch(writer, row, Date.now());
    });

    if (claimed) await deliver({ ...service, settings: published ?? service.settings }, claimed, job);
  },
};
