// One attempt to deliver a dispatch.

import { ProvisoError } from "../../core/error.ts";
import { parseExact } from "../../core/exact-json.ts";
import type { JobContext } from "../../store/jobs.ts";
import { fence } from "../../store/service/jobs.ts";
import { type DispatchRow, updateDispatch } from "../../store/service/outbox.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import { retryDuringOutage } from "../outage-retry.ts";
import type { Service } from "../service.ts";
import type { DispatchMessage } from "./enqueue.ts";
import { buildRequest } from "./request.ts";
import { computeRetryTime, type DeliveryFailure, longestAttemptMs } from "./retry.ts";
import { send } from "./send.ts";
import { ensureSigningSecret, signDispatch } from "./signature.ts";

export interface ClaimedDispatch {
  readonly row: DispatchRow & { readonly first_tried_at: number };
  readonly secret: string;
}

export async function claimDispatch(
  writer: TableWriter,
  waiting: DispatchRow,
  now: number,
): Promise<ClaimedDispatch> {
  const first_tried_at = waiting.first_tried_at ?? now;
  const row = { ...waiting, status: "running" as const, first_tried_at, due_at: now + 2 * longestAttemptMs };

  await updateDispatch(writer, row, row.attempts);
  return { row, secret: await ensureSigningSecret(writer, row.tenant) };
}

/** Makes one attempt, and records how it ended. Only a recorded attempt counts, so a crash uses none up. */
export async function deliver(
  service: Service,
  claimed: ClaimedDispatch,
  { lease, signal }: JobContext,
): Promise<void> {
  if (lease?.holds() === false) throw lease.lost.reason;

  const { row } = claimed;
  const failure = await attempt(service, claimed);

  const attempts = row.attempts + 1;
  const due_at = (failure && computeRetryTime(failure, attempts, row.first_tried_at, Date.now())) ?? null;
  const status = failure ? (due_at === null ? "failed" : "retrying") : "delivered";
  const error = failure ? JSON.stringify({ code: failure.code, message: failure.message }) : null;

  await retryDuringOutage(service, signal, () =>
    service.tables.write(async (writer) => {
      await fence(writer, lease);
      await updateDispatch(writer, { ...row, status, attempts, due_at, error }, row.attempts);
    }),
  );

  service.count("dispatch_attempts", { status });
  if (failure)
    service.log.error({ dispatch: row.id, status, reason: failure.message }, "A dispatch was not delivered");
}

/** Awaits nothing before it sends, so the lease that was just checked still holds. */
async function attempt(
  { settings }: Service,
  { row, secret }: ClaimedDispatch,
): Promise<DeliveryFailure | undefined> {
  try {
    const request = buildRequest(parseExact(row.message) as DispatchMessage, {
      tenant: row.tenant,
      settings,
      env: process.env,
    });
    const signature = signDispatch(secret, row.id, request.body ?? "", Date.now());

    return await send({
      ...request,
      headers: { ...request.headers, ...signature, "idempotency-key": row.id },
    });
  } catch (error) {
    if (!(error instanceof ProvisoError)) throw error;

    return { code: error.code, message: error.message, transient: false };
  }
}
