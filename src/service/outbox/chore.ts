import { dueDispatches, requeueRunning, tenantsWithDue } from "../../store/service/outbox.ts";
import type { Writer } from "../../store/service/tables.ts";
import type { Chore } from "../service.ts";
import { type Claimed, claim, deliver } from "./deliver.ts";
import { outboxChore } from "./enqueue.ts";

/** For each tenant, so that one's slow receiver holds up no other's. */
const mostAtOnce = 16;

/** Delivers each dispatch at least once. */
export const outbox: Chore = {
  name: outboxChore,

  recover: ({ tables }) => tables.write((writer) => requeueRunning(writer, Date.now())),

  async turn(service) {
    for (const tenant of await tenantsWithDue(service.tables, Date.now())) {
      const claimed = await service.tables.write((writer) => claimDue(writer, tenant, Date.now()));
      for (const each of claimed) service.track(deliver(service, each));
    }

    return 500;
  },
};

async function claimDue(writer: Writer, tenant: string, now: number): Promise<Claimed[]> {
  const claimed: Claimed[] = [];
  for (const row of await dueDispatches(writer, tenant, now, mostAtOnce))
    claimed.push(await claim(writer, row, now));

  return claimed;
}
