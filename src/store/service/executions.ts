// The table of executions. An execution is one requested verification and its result.

import { insertRows } from "./insert.ts";
import { executionJob } from "./jobs.ts";
import type { TableReader, TableWriter } from "./tables.ts";

export const executionTables = [
  `CREATE TABLE executions (
    tenant TEXT NOT NULL, id TEXT NOT NULL, status TEXT NOT NULL,
    verifier_uid TEXT NOT NULL, card_uid TEXT NOT NULL, group_id TEXT, owner_uid TEXT, binding_id TEXT,
    failures INTEGER NOT NULL DEFAULT 0, interruptions INTEGER NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL, due_at BIGINT, ended_at BIGINT, error TEXT, work TEXT, result TEXT,
    PRIMARY KEY (tenant, id))`,
  "CREATE INDEX executions_due ON executions (tenant, due_at, id) WHERE due_at IS NOT NULL",
  "CREATE INDEX executions_running ON executions (tenant, id) WHERE status = 'running'",
  `CREATE TABLE idempotency_keys (
    tenant TEXT NOT NULL, principal TEXT NOT NULL, name TEXT NOT NULL,
    digest TEXT NOT NULL, execution_id TEXT NOT NULL,
    PRIMARY KEY (tenant, principal, name, digest))`,
];

export type ExecutionStatus =
  "pending" | "running" | "retrying" | "completed" | "cancelled" | "timed_out" | "errored";

export interface ExecutionRow {
  readonly tenant: string;
  readonly id: string;
  readonly status: ExecutionStatus;
  readonly verifier_uid: string;
  readonly card_uid: string;
  readonly group_id: string | null;
  readonly owner_uid: string | null;
  readonly binding_id: string | null;
  /** Attempts that ended without a result. */
  readonly failures: number;
  /** How often a server died while it ran. */
  readonly interruptions: number;
  readonly created_at: number;
  /** Set only while it waits in the queue. */
  readonly due_at: number | null;
  readonly ended_at: number | null;
  /** JSON, as are `work` and `result`. */
  readonly error: string | null;
  /** What a queued execution is to do. */
  readonly work: string | null;
  readonly result: string | null;
}

export type NewExecution = Omit<ExecutionRow, "failures" | "interruptions">;

const newColumns = [
  ...(["tenant", "id", "status", "verifier_uid", "card_uid", "group_id", "owner_uid"] as const),
  ...(["binding_id", "created_at", "due_at", "ended_at", "error", "work", "result"] as const),
];

export async function insertExecutions(writer: TableWriter, rows: readonly NewExecution[]): Promise<void> {
  await insertRows(writer, "executions", newColumns, rows);
  for (const row of rows) if (row.due_at !== null) writer.enqueue(executionJob(row));
}

export async function findExecution(
  reader: TableReader,
  tenant: string,
  id: string,
): Promise<ExecutionRow | undefined> {
  const rows = await reader.all<ExecutionRow>("SELECT * FROM executions WHERE tenant = ? AND id = ?", [
    tenant,
    id,
  ]);

  return rows[0];
}
