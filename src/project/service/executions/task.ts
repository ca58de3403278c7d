import { ProvisoError } from "../../../core/error.ts";
import { type ExecutionRow, executionById } from "../../../store/service/executions.ts";
import { fence, jobNames, type TryPayload } from "../../../store/service/jobs.ts";
import { claimExecution, settleExecution } from "../../../store/service/queue.ts";
import type { Writer } from "../../../store/service/tables.ts";
import { persistently } from "../persistently.ts";
import type { HeldJob, Service, Task } from "../service.ts";
import { endingOf, record } from "./attempt.ts";
import { afterInterruption, trustedInterruptions } from "./retries.ts";

let lastSuspect: Promise<unknown> = Promise.resolve();

export const executionTask: Task = {
  name: jobNames.execution,

  async run(service, payload, job) {
    const key = payload as TryPayload;

    const row = await service.tables.write(async (writer) => {
      await fence(writer, job.lease);

      const found = await takeUp(writer, key);
      if (found && !isSuspect(found)) await claimExecution(writer, found);
      return found;
    });

    if (row) await (isSuspect(row) ? attemptAlone : attempt)(service, row, job);
  },
};

/** The execution, if it waits for this job. One that is still running has lost its worker. */
async function takeUp(writer: Writer, key: TryPayload): Promise<ExecutionRow | undefined> {
  const row = await executionById(writer, key.tenant, key.id);
  if (row?.failures !== key.tries) return undefined;
  if (row.status !== "running") return row.due_at === null ? undefined : row;

  await settleExecution(writer, row, afterInterruption(row, Date.now()));
  return takeUp(writer, key);
}

function isSuspect({ interruptions }: ExecutionRow): boolean {
  return interruptions > trustedInterruptions;
}

/** Suspects run one at a time, so that a death is counted against no other. */
function attemptAlone(service: Service, row: ExecutionRow, job: HeldJob): Promise<void> {
  const attempted = lastSuspect.then(async () => {
    const isClaimed = await service.tables.write(async (writer) => {
      await fence(writer, job.lease);
      return claimExecution(writer, row);
    });

    if (isClaimed) await attempt(service, row, job);
  });
  lastSuspect = attempted.catch(() => {});

  return attempted;
}

async function attempt(service: Service, row: ExecutionRow, { lease, signal }: HeldJob): Promise<void> {
  const ending = await endingOf(service, row, signal);
  await persistently(service, signal, () => record(service, row, ending, lease));

  if (ending.settlement.status === "pending")
    throw new ProvisoError("SERVER_BUSY", `The execution ${row.id} could not be judged now.`);
}
