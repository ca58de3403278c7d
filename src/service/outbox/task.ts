import { fence, jobNames, type TryPayload } from "../../store/service/jobs.ts";
import { dispatchById } from "../../store/service/outbox.ts";
import type { Task } from "../service.ts";
import { demandConnection, publishedSettings } from "../shared-settings.ts";
import { claim, deliver } from "./deliver.ts";
import type { Message } from "./enqueue.ts";

export const dispatchTask: Task = {
  name: jobNames.dispatch,

  async run(service, payload, job) {
    const { tenant, id, tries } = payload as TryPayload;
    const settings = await publishedSettings(service.tables);

    const claimed = await service.tables.write(async (writer) => {
      await fence(writer, job.lease);

      const row = await dispatchById(writer, tenant, id);
      if (row?.attempts !== tries || row.due_at === null) return undefined;

      demandConnection(JSON.parse(row.message) as Message, settings, process.env);
      return claim(writer, row, Date.now());
    });

    if (claimed) await deliver({ ...service, settings }, claimed, job);
  },
};
