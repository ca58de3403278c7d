import { messageOf, ProvisoError } from "../../core/error.ts";
import { parseExact, stringifyExact } from "../../core/exact-json.ts";
import { type ExecutionUpdate, settleExecution } from "../../store/service/execution-queue.ts";
import type { ExecutionRow } from "../../store/service/executions.ts";
import { fence } from "../../store/service/jobs.ts";
import type { Lease } from "../../store/store.ts";
import type { VerificationResult } from "../../verifiers/result.ts";
import { onExecutionCompleted } from "../bindings/hooks.ts";
import type { Service } from "../service.ts";
import { perform, targetsOf } from "./perform.ts";
import { afterFailure, attemptMs } from "./retries.ts";
import type { Work } from "./work.ts";

export interface Ending {
  readonly settlement: ExecutionUpdate;
  readonly result?: VerificationResult;
}

/** Judges, and stores nothing. */
export async function endingOf(service: Service, row: ExecutionRow, signal: AbortSignal): Promise<Ending> {
  try {
    const { tenant, id } = row;
    const work = parseExact(row.work ?? "") as Work;
    const targets = await targetsOf(service, tenant, work.request);
    const result = await perform(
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
      service.log.error({ execution_id: row.id, error: messageOf(error) }, "an attempt gave no result");

    // Neither a shutdown nor the outage of a shared store is a fault of the execution's.
    if (signal.aborted || (service.shared && isOutage(error)))
      return { settlement: { status: "pending", due_at: row.created_at } };

    return { settlement: afterFailure(row, error, Date.now()) };
  }
}

/** Commits an ending with all that follows from it. */
export async function record(
  service: Service,
  row: ExecutionRow,
  { settlement, result }: Ending,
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

/** All but damage. A worker that was given no bucket counts too, since another may have it. */
function isOutage(error: unknown): boolean {
  return error instanceof ProvisoError && error.code.startsWith("STORE_") && error.code !== "STORE_CORRUPT";
}
