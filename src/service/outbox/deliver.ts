import { ProvisoError } from "../../core/error.ts";
import { parseExact } from "../../core/exact-json.ts";
import type { JobContext } from "../../store/jobs.ts";
import { fence } from "../../store/service/jobs.ts";
import { type DispatchRow, updateDispatch } from "../../store/service/outbox.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import { persistently } from "../persistently.ts";
import type { Service } from "../service.ts";
import type { Message } from "./enqueue.ts";
import { requestFor } from "./request.ts";
import { longestAttemptMs, type Miss, retryAt } from "./retry.ts";
import { send } from "./send.ts";
import { secretOf, signatureOf } from "./signature.ts";

export interface Claimed {
  readonly row: DispatchRow & { readonly first_tried_at: number };
  readonly secret: string;
}

export async function claim(writer: TableWriter, waiting: DispatchRow, now: number): Promise<Claimed> {
  const first_tried_at = waiting.first_tried_at ?? now;
  const row = { ...waiting, status: "running" as const, first_tried_at, due_at: now + 2 * longestAttemptMs };

  await updateDispatch(writer, row, row.attempts);
  return { row, secret: await secretOf(writer, row.tenant) };
}

/** Makes one attempt, and records how it ended. An attempt counts when it is seen to end, so a crash uses none up. */
export async function deliver(
  service: Service,
  claimed: Claimed,
  { lease, signal }: JobContext,
): Promise<void> {
  if (lease?.holds() === false) throw lease.lost.reason;

  const { row } = claimed;
  const miss = await attempt(service, claimed);

  const attempts = row.attempts + 1;
  const due_at = (miss && retryAt(miss, attempts, row.first_tried_at, Date.now())) ?? null;
  const status = miss ? (due_at === null ? "failed" : "retrying") : "delivered";
  const error = miss ? JSON.stringify({ code: miss.code, message: miss.message }) : null;

  await persistently(service, signal, () =>
    service.tables.write(async (writer) => {
      await fence(writer, lease);
      await updateDispatch(writer, { ...row, status, attempts, due_at, error }, row.attempts);
    }),
  );

  service.count("dispatch_attempts", { status });
  if (miss)
    service.log.error({ dispatch: row.id, status, reason: miss.message }, "A dispatch was not delivered");
}

/** It waits for nothing before it sends, so nothing comes between the look at the lease and the request. */
async function attempt({ settings }: Service, { row, secret }: Claimed): Promise<Miss | undefined> {
  try {
    const request = requestFor(parseExact(row.message) as Message, {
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
