// The table of API tokens.

import type { TableReader, TableWriter } from "./tables.ts";

export const tokenTables = [
  `CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    tenant TEXT NOT NULL,
    actor TEXT NOT NULL,
    scopes TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT
  )`,
];

/** The token itself is kept nowhere: `digest` is its SHA-256. */
export interface TokenRow {
  readonly id: string;
  readonly digest: string;
  readonly name: string;
  readonly tenant: string;
  readonly actor: string;
  /** Separated by spaces. */
  readonly scopes: string;
  readonly created_by: string;
  readonly created_at: number;
  readonly expires_at: number | null;
  readonly revoked_at: number | null;
}

const columns = [
  "id",
  "digest",
  "name",
  "tenant",
  "actor",
  "scopes",
  "created_by",
  "created_at",
  "expires_at",
  "revoked_at",
] as const;

const select = `SELECT ${columns.join(", ")} FROM tokens`;

export async function insertToken(writer: TableWriter, row: TokenRow): Promise<void> {
  await writer.run(
    `INSERT INTO tokens (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})`,
    columns.map((column) => row[column]),
  );
}

export async function findTokenByDigest(reader: TableReader, digest: string): Promise<TokenRow | undefined> {
  return (await reader.all<TokenRow>(`${select} WHERE digest = ?`, [digest]))[0];
}

export function listTokenRows(reader: TableReader): Promise<TokenRow[]> {
  return reader.all<TokenRow>(`${select} ORDER BY created_at, id`);
}

export async function markRevoked(writer: TableWriter, id: string, now: number): Promise<void> {
  await writer.run("UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL", [now, id]);
}
