// The outbox table. A dispatch is one outgoing webhook or operator call, stored until it is delivered.

import { dispatchJob } from "./jobs.ts";
import type { TableReader, TableWriter } from "./tables.ts";

export const outboxTables = [
  `CREATE TABLE dispatches (
    tenant TEXT NOT NULL, id TEXT NOT NULL, cause TEXT NOT NULL, execution_id TEXT, message TEXT NOT NULL,
    status TEXT NOT NULL, attempts INTEGER NOT NULL, first_tried_at BIGINT, due_at BIGINT, error TEXT,
    PRIMARY KEY (tenant, id))`,
  "CREATE UNIQUE INDEX dispatches_by_cause ON dispatches (tenant, cause)",
  "CREATE INDEX dispatches_by_execution ON dispatches (tenant, execution_id, id)",
  "CREATE INDEX dispatches_due ON dispatches (tenant, due_at, id) WHERE due_at IS NOT NULL",
  "CREATE INDEX dispatches_running ON dispatches (tenant, due_at) WHERE status = 'running'",
  "CREATE TABLE webhook_secrets (tenant TEXT NOT NULL PRIMARY KEY, secret TEXT NOT NULL)",
];

export type DispatchStatus = "pending" | "running" | "retrying" | "delivered" | "failed";

export interface DispatchRow {
  readonly tenant: string;
  readonly id: string;
  /** What caused it. Unique within a tenant, so that one cause is dispatched once. */
  readonly cause: string;
  readonly execution_id: string | null;
  /** JSON, as is `error`. It holds the names of connections, never their secrets. */
  readonly message: string;
  readonly status: DispatchStatus;
  /** Attempts whose end was recorded. */
  readonly attempts: number;
  readonly first_tried_at: number | null;
  /** When to try it next. `null` once it is delivered or has failed. */
  readonly due_at: number | null;
  readonly error: string | null;
}

export async function insertDispatch(
  writer: TableWriter,
  row: Pick<DispatchRow, "tenant" | "id" | "cause" | "execution_id" | "message">,
  now: number,
): Promise<void> {
  const changed = await writer.run(
    `INSERT INTO dispatches (tenant, id, cause, execution_id, message, status, attempts, due_at)
     VALUES (?, ?, ?, ?, ?, 'pending', 0, ?) ON CONFLICT (tenant, cause) DO NOTHING`,
    [row.tenant, row.id, row.cause, row.execution_id, row.message, now],
  );
  if (changed === 1) writer.enqueue(dispatchJob(row));
}

/** Changes nothing if the dispatch has ended, or its count of attempts is no longer `attemptsBefore`. */
export async function updateDispatch(
  writer: TableWriter,
  row: DispatchRow,
  attemptsBefore: number,
): Promise<void> {
  const changed = await writer.run(
    `UPDATE dispatches SET status = ?, attempts = ?, first_tried_at = ?, due_at = ?, error = ?
     WHERE tenant = ? AND id = ? AND due_at IS NOT NULL AND attempts = ?`,
    [row.status, row.attempts, row.first_tried_at, row.due_at, row.error, row.tenant, row.id, attemptsBefore],
  );

  if (changed === 1 && row.status === "retrying" && row.due_at !== null)
    writer.enqueue(dispatchJob(row, row.attempts, row.due_at));
}

export async function findDispatch(
  reader: TableReader,
  tenant: string,
  id: string,
): Promise<DispatchRow | undefined> {
  return (
    await reader.all<DispatchRow>("SELECT * FROM dispatches WHERE tenant = ? AND id = ?", [tenant, id])
  )[0];
}

export function listDispatches(
  reader: TableReader,
  tenant: string,
  execution: string,
): Promise<DispatchRow[]> {
  return reader.all("SELECT * FROM dispatches WHERE tenant = ? AND execution_id = ? ORDER BY id", [
    tenant,
    execution,
  ]);
}

/** The tenant's signing secret, which is `fresh` if it had none. */
export async function ensureSecret(writer: TableWriter, tenant: string, fresh: string): Promise<string> {
  const [row] = await writer.all<{ secret: string }>("SELECT secret FROM webhook_secrets WHERE tenant = ?", [
    tenant,
  ]);
  if (row) return row.secret;

  await writer.run("INSERT INTO webhook_secrets (tenant, secret) VALUES (?, ?)", [tenant, fresh]);
  return fresh;
}
