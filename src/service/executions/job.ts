import { ProvisoError } from "../../core/error.ts";
import type { JobContext } from "../../store/jobs.ts";
import { claimExecution, settleExecution } from "../../store/service/execution-queue.ts";
import { type ExecutionRow, findExecution } from "../../store/service/executions.ts";
import { type AttemptPayload, type ExecutionPayload, fence, jobNames } from "../../store/service/jobs.ts";
import type { TableWriter } from "../../store/service/tables.ts";
import { judgingLimits } from "../checker/pool.ts";
import { Turns } from "../checker/turns.ts";
import { persistently } from "../persistently.ts";
import type { JobHandler, Service } from "../service.ts";
import { completeAtOnce } from "./at-once.ts";
import { endingOf, record } from "./attempt.ts";
import { afterInterruption, isSuspect } from "./retries.ts";

/** No more start than the checkers take, since the wait for a checker would count against an attempt's time. */
const attempts = new Turns(judgingLimits);

/** One at a time, so that a death is counted against no other suspect. */
const suspects = new Turns({ ...judgingLimits, atOnce: 1 });

export const executionHandler: JobHandler = {
  name: jobNames.execution,

  async run(service, payload, job) {
    const key = payload as ExecutionPayload;
    if (!job.isRepeat && (await completeAtOnce(service, key, job.lease))) return;

    const start = (takes: (row: ExecutionRow) => boolean): Promise<ExecutionRow | undefined> =>
      service.tables.write(async (writer) => {
        await fence(writer, job.lease);

        const row = await takeUp(writer, key);
        if (row && takes(row)) await claimExecution(writer, row);
        return row;
      });

    await attempts.during(key.tenant, job.signal, async () => {
      const row = await start((found) => !isSuspect(found));
      if (!row || !isSuspect(row)) return attempt(service, row, job);

      await suspects.during(key.tenant, job.signal, async () =>
        attempt(service, await start(() => true), job),
      );
    });
  },
};

/** The execution, if it waits for this job. One that is still running has lost its worker. */
async function takeUp(writer: TableWriter, key: AttemptPayload): Promise<ExecutionRow | undefined> {
  const row = await findExecution(writer, key.tenant, key.id);
  if (row?.failures !== key.tries) return undefined;
  if (row.status !== "running") return row.due_at === null ? undefined : row;

  await settleExecution(writer, row, afterInterruption(row, Date.now()));
  return takeUp(writer, key);
}

async function attempt(
  service: Service,
  row: ExecutionRow | undefined,
  { lease, signal }: JobContext,
): Promise<void> {
  if (!row) return;

  const ending = await endingOf(service, row, signal);
  await persistently(service, signal, () => record(service, row, ending, lease));

  if (ending.settlement.status === "pending")
    throw new ProvisoError("SERVER_BUSY", `The execution ${row.id} could not be judged now.`);
}
