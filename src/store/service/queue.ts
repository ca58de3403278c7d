import type { ExecutionRow, ExecutionStatus } from "./executions.ts";
import { executionJob } from "./jobs.ts";
import type { Writer } from "./tables.ts";

/** How an attempt leaves its execution. */
export type Settlement = { readonly status: ExecutionStatus } & Partial<
  Pick<ExecutionRow, "failures" | "interruptions" | "due_at" | "ended_at" | "error" | "result">
>;

/** `false` if it no longer waits. */
export async function claimExecution(writer: Writer, { tenant, id }: ExecutionRow): Promise<boolean> {
  const changed = await writer.run(
    "UPDATE executions SET status = 'running', due_at = NULL WHERE tenant = ? AND id = ? AND due_at IS NOT NULL",
    [tenant, id],
  );

  return changed === 1;
}

/** `false` unless it is running, so that an execution ends once. */
export async function settleExecution(writer: Writer, row: ExecutionRow, to: Settlement): Promise<boolean> {
  const changed = await writer.run(
    `UPDATE executions SET status = ?, failures = ?, interruptions = ?, due_at = ?, ended_at = ?, error = ?, result = ?
     WHERE tenant = ? AND id = ? AND status = 'running' AND failures = ?`,
    [
      ...[to.status, to.failures ?? row.failures, to.interruptions ?? row.interruptions],
      ...[to.due_at ?? null, to.ended_at ?? null, to.error ?? null, to.result ?? null, row.tenant, row.id],
      row.failures,
    ],
  );

  // After anything but a failure, the job in hand is still the execution's own.
  if (changed === 1 && to.failures !== undefined && typeof to.due_at === "number")
    writer.enqueue(executionJob(row, to.failures, to.due_at));

  return changed === 1;
}
