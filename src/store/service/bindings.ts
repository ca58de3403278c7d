// The tables of bindings. A binding ties a Verifier to a Service or an Agent, which is its owner.

import { insertRows } from "./insert.ts";
import { scheduleJob } from "./jobs.ts";
import type { TableReader, TableWriter } from "./tables.ts";

export const bindingTables = [
  `CREATE TABLE owners (
    tenant TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, uid TEXT NOT NULL,
    PRIMARY KEY (tenant, name))`,
  `CREATE TABLE bindings (
    tenant TEXT NOT NULL, id TEXT NOT NULL, owner_uid TEXT NOT NULL, place INTEGER NOT NULL, line TEXT NOT NULL,
    card_uid TEXT NOT NULL, verifier_uid TEXT NOT NULL, active INTEGER NOT NULL, definition TEXT NOT NULL,
    window_start BIGINT, window_bytes BIGINT NOT NULL DEFAULT 0, next_run_at BIGINT,
    last_activated_at BIGINT, last_execution_id TEXT,
    PRIMARY KEY (tenant, id))`,
  "CREATE INDEX bindings_by_owner ON bindings (tenant, owner_uid, place)",
  "CREATE INDEX bindings_by_subject ON bindings (tenant, card_uid, verifier_uid, id) WHERE active = 1",
  "CREATE UNIQUE INDEX bindings_by_line ON bindings (tenant, line) WHERE active = 1",
  "CREATE INDEX bindings_due ON bindings (next_run_at) WHERE next_run_at IS NOT NULL",
  `CREATE TABLE watches (
    tenant TEXT NOT NULL, execution_id TEXT NOT NULL, binding_id TEXT NOT NULL, group_id TEXT,
    PRIMARY KEY (tenant, execution_id, binding_id))`,
];

export interface BindingRow {
  readonly tenant: string;
  readonly id: string;
  readonly owner_uid: string;
  /** Its position in its owner's list. */
  readonly place: number;
  /** Identifies the binding across its owner's versions. */
  readonly line: string;
  readonly card_uid: string;
  readonly verifier_uid: string;
  readonly active: 0 | 1;
  /** JSON. */
  readonly definition: string;
  /** Where the window that is still open began, and how many bytes of samples it has taken. */
  readonly window_start: number | null;
  readonly window_bytes: number;
  readonly next_run_at: number | null;
  readonly last_activated_at: number | null;
  readonly last_execution_id: string | null;
}

export type OpenWindow = Pick<BindingRow, "window_start" | "window_bytes" | "next_run_at">;

/** The newest version of a Service or an Agent. */
export interface Owner {
  readonly name: string;
  readonly version: string;
  readonly uid: string;
}

/** A binding that waits for an execution's verdict. */
export interface BindingWatch {
  readonly binding_id: string;
  readonly group_id: string | null;
}

type Key = Pick<BindingRow, "tenant" | "id">;

export async function findOwner(
  reader: TableReader,
  tenant: string,
  name: string,
): Promise<Owner | undefined> {
  const rows = await reader.all<Owner>(
    "SELECT name, version, uid FROM owners WHERE tenant = ? AND name = ?",
    [tenant, name],
  );

  return rows[0];
}

export async function setOwner(
  writer: TableWriter,
  tenant: string,
  { name, version, uid }: Owner,
): Promise<void> {
  await writer.run(
    `INSERT INTO owners (tenant, name, version, uid) VALUES (?, ?, ?, ?)
     ON CONFLICT (tenant, name) DO UPDATE SET version = excluded.version, uid = excluded.uid`,
    [tenant, name, version, uid],
  );
}

export async function insertBinding(
  writer: TableWriter,
  row: Omit<BindingRow, "last_activated_at" | "last_execution_id">,
): Promise<void> {
  await writer.run(
    `INSERT INTO bindings (tenant, id, owner_uid, place, line, card_uid, verifier_uid, active, definition,
       window_start, window_bytes, next_run_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    [
      ...[row.tenant, row.id, row.owner_uid, row.place, row.line, row.card_uid, row.verifier_uid],
      ...[row.active, row.definition, row.window_start, row.window_bytes, row.next_run_at],
    ],
  );
  if (row.next_run_at !== null) writer.enqueue(scheduleJob(row, row.next_run_at));
}

export async function retireBindings(writer: TableWriter, tenant: string, ownerUid: string): Promise<void> {
  await writer.run("UPDATE bindings SET active = 0, next_run_at = NULL WHERE tenant = ? AND owner_uid = ?", [
    tenant,
    ownerUid,
  ]);
}

export async function findBinding(
  reader: TableReader,
  tenant: string,
  id: string,
): Promise<BindingRow | undefined> {
  return (
    await reader.all<BindingRow>("SELECT * FROM bindings WHERE tenant = ? AND id = ?", [tenant, id])
  )[0];
}

export async function findActiveBinding(
  reader: TableReader,
  tenant: string,
  line: string,
): Promise<BindingRow | undefined> {
  const rows = await reader.all<BindingRow>(
    "SELECT * FROM bindings WHERE tenant = ? AND line = ? AND active = 1",
    [tenant, line],
  );

  return rows[0];
}

export function listOwnerBindings(
  reader: TableReader,
  tenant: string,
  ownerUid: string,
): Promise<BindingRow[]> {
  return reader.all("SELECT * FROM bindings WHERE tenant = ? AND owner_uid = ? ORDER BY place", [
    tenant,
    ownerUid,
  ]);
}

export function listActiveBindings(
  reader: TableReader,
  tenant: string,
  cardUid: string,
  verifierUid: string,
): Promise<BindingRow[]> {
  return reader.all(
    "SELECT * FROM bindings WHERE tenant = ? AND card_uid = ? AND verifier_uid = ? AND active = 1 ORDER BY id",
    [tenant, cardUid, verifierUid],
  );
}

export function listSchedules(reader: TableReader, tenant: string, cardUid: string): Promise<BindingRow[]> {
  return reader.all(
    "SELECT * FROM bindings WHERE tenant = ? AND card_uid = ? AND active = 1 AND window_start IS NOT NULL",
    [tenant, cardUid],
  );
}

export async function setWindow(writer: TableWriter, row: BindingRow, open: OpenWindow): Promise<void> {
  await writer.run(
    "UPDATE bindings SET window_start = ?, window_bytes = ?, next_run_at = ? WHERE tenant = ? AND id = ?",
    [open.window_start, open.window_bytes, open.next_run_at, row.tenant, row.id],
  );

  if (open.next_run_at !== null && open.next_run_at !== row.next_run_at)
    writer.enqueue(scheduleJob(row, open.next_run_at));
}

export async function markActivated(
  writer: TableWriter,
  { tenant, id }: Key,
  execution: string,
  now: number,
): Promise<void> {
  await writer.run(
    "UPDATE bindings SET last_activated_at = ?, last_execution_id = ? WHERE tenant = ? AND id = ?",
    [now, execution, tenant, id],
  );
}

export function insertWatches(
  writer: TableWriter,
  { tenant, id }: Key,
  executions: readonly string[],
  group: string | null = null,
): Promise<void> {
  const rows = executions.map((execution_id) => ({ tenant, execution_id, binding_id: id, group_id: group }));

  return insertRows(writer, "watches", ["tenant", "execution_id", "binding_id", "group_id"], rows);
}

/** Removes them too, so that a verdict is acted on once. */
export function takeWatches(writer: TableWriter, tenant: string, execution: string): Promise<BindingWatch[]> {
  return writer.all(
    "DELETE FROM watches WHERE tenant = ? AND execution_id = ? RETURNING binding_id, group_id",
    [tenant, execution],
  );
}
