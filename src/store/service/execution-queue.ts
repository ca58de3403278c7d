// Moves an execution from queued to running, and from running to its next state.

import type { ExecutionRow, ExecutionStatus } from "./executions.ts";
import { executionJob } from "./jobs.ts";
import type { TableWriter } from "./tables.ts";

/** The state that an execution is in after an attempt. */
export type ExecutionUpdate = { readonly status: ExecutionStatus } & Partial<
  Pick<ExecutionRow, "failures" | "interruptions" | "due_at" | "ended_at" | "error" | "result">
>;

/** Marks it as running. `false` if it is no longer queued. */
export async function claimExecution(writer: TableWriter, { tenant, id }: ExecutionRow): Promise<boolean> {
  const changed = await writer.run(
    "UPDATE executions SET status = 'running', due_at = NULL WHERE tenant = ? AND id = ? AND due_at IS NOT NULL",
    [tenant, id],
  );

  return changed === 1;
}

/** `false` unless it is running, so that an execution ends once. */
export async function settleExecution(
  writer: TableWriter,
  row: ExecutionRow,
  to: ExecutionUpdate,
): Promise<boolean> {
  const changed = await writer.run(
    `UPDATE executions SET status = ?, failures = ?, interruptions = ?, due_at = ?, ended_at = ?, error = ?, result = ?
     WHERE tenant = ? AND id = ? AND status = 'running' AND failures = ?`,
    [
      ...[to.status, to.failures ?? row.failures, to.interruptions ?? row.interruptions],
      ...[to.due_at ?? null, to.ended_at ?? null, to.error ?? null, to.result ?? null, row.tenant, row.id],
      row.failures,
    ],
  );

  // Only a failure needs a new job. Otherwise the current job runs again.
  if (changed === 1 && to.failures !== undefined && typeof to.due_at === "number")
    writer.enqueue(executionJob(row, to.failures, to.due_at));

  return changed === 1;
}
