import type { ExecutionRow, ExecutionStatus } from "./executions.ts";
import { executionJob } from "./jobs.ts";
import type { Reader, Writer } from "./tables.ts";

export type Waiting = Pick<ExecutionRow, "tenant" | "id" | "interruptions">;

/** How an attempt leaves its execution. */
export type Settlement = { readonly status: ExecutionStatus } & Partial<
  Pick<ExecutionRow, "failures" | "interruptions" | "due_at" | "ended_at" | "error" | "result">
>;

/** Each tenant that has work waiting, and when its first is due. It costs one look-up a tenant, however long the queue. */
export async function waitingTenants(reader: Reader): Promise<{ tenant: string; due_at: number }[]> {
  const found: { tenant: string; due_at: number }[] = [];

  for (;;) {
    const [next] = await reader.all<{ tenant: string; due_at: number }>(
      "SELECT tenant, due_at FROM executions WHERE due_at IS NOT NULL AND tenant > ? ORDER BY tenant, due_at LIMIT 1",
      [found.at(-1)?.tenant ?? ""],
    );
    if (!next) return found;

    found.push(next);
  }
}

export function dueExecutions(
  reader: Reader,
  tenant: string,
  bounds: { readonly now: number; readonly mostInterruptions: number; readonly limit: number },
): Promise<Waiting[]> {
  return reader.all(
    `SELECT tenant, id, interruptions FROM executions
     WHERE tenant = ? AND due_at IS NOT NULL AND due_at <= ? AND interruptions <= ? ORDER BY due_at, id LIMIT ?`,
    [tenant, bounds.now, bounds.mostInterruptions, bounds.limit],
  );
}

/** `false` if it no longer waits. */
export async function claimExecution(writer: Writer, { tenant, id }: Waiting): Promise<boolean> {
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

export function runningExecutions(reader: Reader): Promise<ExecutionRow[]> {
  return reader.all("SELECT * FROM executions WHERE status = 'running'");
}
