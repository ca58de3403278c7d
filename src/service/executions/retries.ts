// When a queued execution is retried, and when it is given up.

import { type ErrorCode, ProvisoError } from "../../core/error.ts";
import type { ExecutionUpdate } from "../../store/service/execution-queue.ts";
import type { ExecutionRow } from "../../store/service/executions.ts";

export const attemptMs = 5 * 60_000;

const pausesMs = [30_000, 60_000];

/** Up to this many server crashes count as chance. An execution that has seen more runs apart from other suspects. */
export const trustedInterruptions = 2;

const maxInterruptions = 20;

export interface ExecutionError {
  readonly code: ErrorCode;
  readonly message: string;
}

/** The next state after a failed attempt. Only a transient error is retried. */
export function afterFailure(
  row: Pick<ExecutionRow, "failures">,
  thrown: unknown,
  now: number,
): ExecutionUpdate {
  const error = toPublicError(thrown);
  const failures = row.failures + 1;
  const pause = isTransient(error.code) ? pausesMs[row.failures] : undefined;
  if (pause !== undefined) return { status: "retrying", failures, due_at: now + pause };

  const status = error.code === "EXECUTION_TIMED_OUT" ? "timed_out" : "errored";
  return { status, failures, ended_at: now, error: JSON.stringify(error) };
}

/** The next state after its server died. That does not count as a failed attempt. */
export function afterInterruption(
  row: Pick<ExecutionRow, "interruptions" | "created_at">,
  now: number,
): ExecutionUpdate {
  const interruptions = row.interruptions + 1;
  if (interruptions < maxInterruptions) return { status: "retrying", interruptions, due_at: row.created_at };

  const error: ExecutionError = {
    code: "INTERNAL",
    message: `The server died ${interruptions} times while this execution ran, so it is not started again.`,
  };

  return { status: "errored", interruptions, ended_at: now, error: JSON.stringify(error) };
}

export function isSuspect({ interruptions }: Pick<ExecutionRow, "interruptions">): boolean {
  return interruptions > trustedInterruptions;
}

function isTransient(code: ErrorCode): boolean {
  return (
    ["INTERNAL", "EXECUTION_TIMED_OUT", "SERVER_BUSY", "BUDGET_HELD"].includes(code) ||
    code.startsWith("STORE_")
  );
}

/** The error that the tenant sees. Details of an internal error go only to the server's log. */
function toPublicError(thrown: unknown): ExecutionError {
  if (!(thrown instanceof ProvisoError))
    return { code: "INTERNAL", message: "The server could not judge this. Its log has the cause." };

  const { code, message } = thrown;
  return { code, message: code.startsWith("STORE_") ? "The server could not use its store." : message };
}
