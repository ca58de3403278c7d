// One attempt at a queued execution: judge it, then record the result.

import { errorMessage, ProvisoError } from "../../core/error.ts";
import { parseExact, stringifyExact } from "../../core/exact-json.ts";
import { type ExecutionUpdate, settleExecution } from "../../store/service/execution-queue.ts";
import type { ExecutionRow } from "../../store/service/executions.ts";
import { fence } from "../../store/service/jobs.ts";
import type { Lease } from "../../store/store.ts";
import type { VerificationResult } from "../../verifiers/result.ts";
import { onExecutionCompleted } from "../bindings/hooks.ts";
import type { Service } from "../service.ts";
import { judgeExecution, loadTargets } from "./perform.ts";
import { afterFailure, attemptMs } from "./retries.ts";
import type { ExecutionWork } from "./work.ts";

export interface ExecutionAttempt {
  readonly settlement: ExecutionUpdate;
  readonly result?: VerificationResult;
}

/** Judges, and stores nothing. */
export async function attemptExecution(
  service: Service,
  row: ExecutionRow,
  signal: AbortSignal,
): Promise<ExecutionAttempt> {
  try {
    const { tenant, id } = row;
    const work = parseExact(row.work ?? "") as ExecutionWork;
    const targets = await loadTargets(service, tenant, work.request);
    const result = await judgeExecution(
      service,
      { tenant, id, work, ...targets },
      { deadlineMs: attemptMs, signal },
    );

    return {
      result,
      settlement: { status: "completed", ended_at: Date.now(), result: stringifyExact(result) },
    };
  } catch (error) {
    if (!signal.aborted)
      service.log.error({ execution_id: row.id, error: errorMessage(error) }, "an attempt gave no result");

    // A shutdown or an outage of a shared store does not count as a failed attempt.
    if (signal.aborted || (service.shared && isOutage(error)))
      return { settlement: { status: "pending", due_at: row.created_at } };

    return { settlement: afterFailure(row, error, Date.now()) };
  }
}

/** Commits an attempt's result, and the dispatches that it causes. */
export async function recordAttempt(
  service: Service,
  row: ExecutionRow,
  { settlement, result }: ExecutionAttempt,
  lease?: Lease,
): Promise<void> {
  const isSettled = await service.tables.write(async (writer) => {
    await fence(writer, lease);
    if (!(await settleExecution(writer, row, settlement))) return false;

    if (result) await onExecutionCompleted(writer, row.tenant, result, settlement.ended_at ?? Date.now());
    return true;
  });
  if (!isSettled || !result) return;

  service.count("executions", { verdict: result.outcome.verdict });
}

/** Any store error but corruption. That includes a worker without the bucket, since another worker may have it. */
function isOutage(error: unknown): boolean {
  return error instanceof ProvisoError && error.code.startsWith("STORE_") && error.code !== "STORE_CORRUPT";
}
