import { ProvisoError } from "../../../core/error.ts";
import {
  type DispatchRow,
  dueDispatches,
  requeueRunning,
  tenantsWithDue,
  updateDispatch,
} from "../../../store/service/outbox.ts";
import type { Writer } from "../../../store/service/tables.ts";
import type { Chore, Service } from "../service.ts";
import { type Message, outboxChore } from "./enqueue.ts";
import { requestFor } from "./request.ts";
import { longestAttemptMs, type Miss, retryAt } from "./retry.ts";
import { send } from "./send.ts";
import { secretOf, signatureOf } from "./signature.ts";

/** For each tenant, so that one's slow receiver holds up no other's. */
const mostAtOnce = 16;

interface Claimed {
  readonly row: DispatchRow & { readonly first_tried_at: number };
  readonly secret: string;
}

/** Delivers each dispatch at least once. An attempt counts when it is seen to end, so a crash uses none up. */
export const outbox: Chore = {
  name: outboxChore,

  recover: ({ tables }) => tables.write((writer) => requeueRunning(writer, Date.now())),

  async turn(service) {
    for (const tenant of await tenantsWithDue(service.tables, Date.now())) {
      const claimed = await service.tables.write((writer) => claim(writer, tenant, Date.now()));
      for (const each of claimed) service.track(deliver(service, each));
    }

    return 500;
  },
};

async function claim(writer: Writer, tenant: string, now: number): Promise<Claimed[]> {
  const secret = await secretOf(writer, tenant);
  const rows = (await dueDispatches(writer, tenant, now, mostAtOnce)).map((row) => ({
    ...row,
    status: "running" as const,
    first_tried_at: row.first_tried_at ?? now,
    due_at: now + 2 * longestAttemptMs,
  }));

  for (const row of rows) await updateDispatch(writer, row);
  return rows.map((row) => ({ row, secret }));
}

async function deliver(service: Service, claimed: Claimed): Promise<void> {
  const { row } = claimed;
  const miss = await attempt(service, claimed);

  const attempts = row.attempts + 1;
  const due_at = (miss && retryAt(miss, attempts, row.first_tried_at, Date.now())) ?? null;
  const status = miss ? (due_at === null ? "failed" : "retrying") : "delivered";
  const error = miss ? JSON.stringify({ code: miss.code, message: miss.message }) : null;

  await service.tables.write((writer) => updateDispatch(writer, { ...row, status, attempts, due_at, error }));

  service.count("dispatch_attempts", { status });
  if (miss)
    service.log.error({ dispatch: row.id, status, reason: miss.message }, "A dispatch was not delivered");
  service.wake(outboxChore);
}

async function attempt({ settings }: Service, { row, secret }: Claimed): Promise<Miss | undefined> {
  try {
    const request = requestFor(JSON.parse(row.message) as Message, {
      tenant: row.tenant,
      settings,
      env: process.env,
    });
    const signature = signatureOf(secret, row.id, request.body ?? "", Date.now());

    return await send({
      ...request,
      headers: { ...request.headers, ...signature, "idempotency-key": row.id },
    });
  } catch (error) {
    if (!(error instanceof ProvisoError)) throw error;

    return { code: error.code, message: error.message, transient: false };
  }
}
