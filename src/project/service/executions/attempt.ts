import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../core/error.ts";
import { type ExecutionRow, executionById } from "../../../store/service/executions.ts";
import { type Settlement, settleExecution, type Waiting } from "../../../store/service/queue.ts";
import type { VerificationResult } from "../../../verifiers/result.ts";
import { onExecutionCompleted } from "../bindings/hooks.ts";
import { outboxChore } from "../outbox/enqueue.ts";
import type { Service } from "../service.ts";
import { perform, targetsOf } from "./perform.ts";
import { afterFailure, attemptMs } from "./retries.ts";
import type { Work } from "./work.ts";

const storePauseMs = 1000;

/** Makes one attempt at a claimed execution, and records how it ended. */
export async function attempt(service: Service, { tenant, id }: Waiting): Promise<void> {
  const row = (await persistently(service, () => executionById(service.tables, tenant, id))) as ExecutionRow;
  const work = JSON.parse(row.work ?? "") as Work;

  try {
    const targets = await targetsOf(service, tenant, work.request);
    const patience = { deadlineMs: attemptMs, signal: service.stopping };

    await complete(service, row, await perform(service, { tenant, id, work, ...targets }, patience));
  } catch (error) {
    const settlement = settlementOf(service, row, error);

    await persistently(service, () =>
      service.tables.write((writer) => settleExecution(writer, row, settlement)),
    );
  }
}

async function complete(service: Service, row: ExecutionRow, result: VerificationResult): Promise<void> {
  const now = Date.now();
  const settlement: Settlement = { status: "completed", ended_at: now, result: JSON.stringify(result) };

  await service.tables.write(async (writer) => {
    if (await settleExecution(writer, row, settlement))
      await onExecutionCompleted(writer, row.tenant, result, now);
  });
  if (row.binding_id !== null) service.wake(outboxChore);
  service.count("executions", { verdict: result.outcome.verdict });
}

function settlementOf(service: Service, row: ExecutionRow, error: unknown): Settlement {
  // A shutdown is no fault of the execution's.
  if (service.stopping.aborted) return { status: "pending", due_at: row.created_at };

  service.log.error({ execution_id: row.id, error: messageOf(error) }, "an attempt gave no result");
  return afterFailure(row, error, Date.now());
}

/** Giving up on a store that is briefly down would leave the execution `running` until the next start. */
async function persistently<T>(service: Service, work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (service.stopping.aborted) throw error;

      service.log.error({ error: messageOf(error) }, "an execution could not be recorded");
      await sleep(storePauseMs);
    }
  }
}
