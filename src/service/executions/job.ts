// The job handler for queued executions.

import { ProvisoError } from "../../core/error.ts";
import type { JobContext } from "../../store/jobs.ts";
import { claimExecution, settleExecution } from "../../store/service/execution-queue.ts";
import { type ExecutionRow, findExecution } from "../../store/service/executions.ts";
import { type AttemptPayload, type ExecutionPayload, fence, jobNames } from "../../store/service/jobs.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import { judgingLimits } from "../checker/pool.ts";
import { TenantLimiter } from "../checker/tenant-limiter.ts";
import { retryDuringOutage } from "../outage-retry.ts";
import type { JobHandler, Service } from "../service.ts";
import { attemptExecution, recordAttempt } from "./attempt.ts";
import { completeAtOnce } from "./fast-path.ts";
import { afterInterruption, isSuspect } from "./retries.ts";

/** Matches the checkers' limits, since waiting for a checker would count against an attempt's time. */
const attempts = new TenantLimiter(judgingLimits);

/** Executions suspected of crashing a server run one at a time, so that a crash is blamed on the right one. */
const suspects = new TenantLimiter({ ...judgingLimits, atOnce: 1 });

export const executionHandler: JobHandler = {
  name: jobNames.execution,

  async run(service, payload, job) {
    const key = payload as ExecutionPayload;
    if (!job.isRepeat && (await completeAtOnce(service, key, job.lease))) return;

    const start = (takes: (row: ExecutionRow) => boolean): Promise<ExecutionRow | undefined> =>
      service.tables.write(async (writer) => {
        await fence(writer, job.lease);

        const row = await findDueExecution(writer, key);
        if (row && takes(row)) await claimExecution(writer, row);
        return row;
      });

    await attempts.run(key.tenant, job.signal, async () => {
      const row = await start((found) => !isSuspect(found));
      if (!row || !isSuspect(row)) return attempt(service, row, job);

      await suspects.run(key.tenant, job.signal, async () => attempt(service, await start(() => true), job));
    });
  },
};

/**
 * The execution, if this job is for its next attempt. One that is still `running` has lost its worker, and is
 * requeued first.
 */
async function findDueExecution(writer: TableWriter, key: AttemptPayload): Promise<ExecutionRow | undefined> {
  const row = await findExecution(writer, key.tenant, key.id);
  if (row?.failures !== key.tries) return undefined;
  if (row.status !== "running") return row.due_at === null ? undefined : row;

  await settleExecution(writer, row, afterInterruption(row, Date.now()));
  return findDueExecution(writer, key);
}

async function attempt(
  service: Service,
  row: ExecutionRow | undefined,
  { lease, signal }: JobContext,
): Promise<void> {
  if (!row) return;

  const result = await attemptExecution(service, row, signal);
  await retryDuringOutage(service, signal, () => recordAttempt(service, row, result, lease));

  if (result.settlement.status === "pending")
    throw new ProvisoError("SERVER_BUSY", `The execution ${row.id} could not be judged now.`);
}
