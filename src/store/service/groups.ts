// The tables of groups. A group collects the executions that share a `group_id`, to be judged together.

import type { TableReader, TableWriter } from "./tables.ts";

export const groupTables = [
  `CREATE TABLE group_states (
    tenant TEXT NOT NULL, line TEXT NOT NULL, group_id TEXT NOT NULL,
    members INTEGER NOT NULL, bytes BIGINT NOT NULL, due_at BIGINT, execution_id TEXT, verdict TEXT,
    PRIMARY KEY (tenant, line, group_id))`,
  "CREATE INDEX group_states_due ON group_states (due_at) WHERE due_at IS NOT NULL",
  `CREATE TABLE group_members (
    tenant TEXT NOT NULL, line TEXT NOT NULL, group_id TEXT NOT NULL, execution_id TEXT NOT NULL,
    verifier TEXT NOT NULL, recorded_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, line, group_id, execution_id))`,
];

/** Identifies a group for one binding, across its owner's versions. */
export interface GroupKey {
  readonly tenant: string;
  readonly line: string;
  readonly group_id: string;
}

export interface GroupRow extends GroupKey {
  readonly members: number;
  /** The total size of its members' inputs. */
  readonly bytes: number;
  /** Set while it holds evidence that has not been judged. */
  readonly due_at: number | null;
  /** Its latest group execution, and the latest verdict that one gave. */
  readonly execution_id: string | null;
  readonly verdict: string | null;
}

export interface GroupMember {
  readonly execution_id: string;
  /** The name of the Verifier that it ran. */
  readonly verifier: string;
  readonly recorded_at: number;
}

const byKey = "tenant = ? AND line = ? AND group_id = ?";

function toParameters({ tenant, line, group_id }: GroupKey): string[] {
  return [tenant, line, group_id];
}

export async function findGroup(reader: TableReader, key: GroupKey): Promise<GroupRow | undefined> {
  return (await reader.all<GroupRow>(`SELECT * FROM group_states WHERE ${byKey}`, toParameters(key)))[0];
}

export async function saveGroup(writer: TableWriter, row: GroupRow): Promise<void> {
  await writer.run(
    `INSERT INTO group_states (tenant, line, group_id, members, bytes, due_at, execution_id, verdict)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (tenant, line, group_id) DO UPDATE SET
       members = excluded.members, bytes = excluded.bytes, due_at = excluded.due_at,
       execution_id = excluded.execution_id, verdict = excluded.verdict`,
    [...toParameters(row), row.members, row.bytes, row.due_at, row.execution_id, row.verdict],
  );
}

export async function insertMember(writer: TableWriter, key: GroupKey, member: GroupMember): Promise<void> {
  await writer.run(
    "INSERT INTO group_members (tenant, line, group_id, execution_id, verifier, recorded_at) VALUES (?, ?, ?, ?, ?, ?)",
    [...toParameters(key), member.execution_id, member.verifier, member.recorded_at],
  );
}

export function listMembers(reader: TableReader, key: GroupKey): Promise<GroupMember[]> {
  return reader.all(
    `SELECT execution_id, verifier, recorded_at FROM group_members WHERE ${byKey}`,
    toParameters(key),
  );
}

/** Whether one of its members, or its own latest execution, has yet to end. */
export async function isGroupBusy(reader: TableReader, group: GroupRow): Promise<boolean> {
  const rows = await reader.all(
    `SELECT id FROM executions WHERE tenant = ? AND status IN ('pending', 'running', 'retrying') AND id IN (
       SELECT execution_id FROM group_members WHERE ${byKey} UNION ALL SELECT CAST(? AS TEXT)) LIMIT 1`,
    [group.tenant, ...toParameters(group), group.execution_id],
  );

  return rows.length > 0;
}
