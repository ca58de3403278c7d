// The table of registered cards.

import { parseExact, stringifyExact } from "../../core/exact-json.ts";
import type { JsonObject } from "../../core/json.ts";
import type { TableReader, TableWriter } from "./tables.ts";

export const cardTables = [
  `CREATE TABLE cards (
    tenant TEXT NOT NULL, uid TEXT NOT NULL,
    kind TEXT NOT NULL, space TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL,
    digest TEXT NOT NULL, created_at BIGINT NOT NULL, document TEXT NOT NULL,
    PRIMARY KEY (tenant, uid))`,
  "CREATE UNIQUE INDEX cards_by_name ON cards (tenant, kind, space, name, version)",
];

export interface CardName {
  readonly kind: string;
  readonly space: string;
  readonly name: string;
  readonly version: string;
}

export interface RegisteredRef extends CardName {
  readonly uid: string;
}

/** A registered card never changes and is never removed. */
export interface StoredCard extends RegisteredRef {
  readonly tenant: string;
  readonly digest: string;
  /** As it was posted. */
  readonly document: JsonObject;
}

export interface CardFilter {
  readonly kind?: string;
  readonly name?: string;
  /** The last uid of the previous page. */
  readonly after?: string;
  readonly limit: number;
}

type Row = Omit<StoredCard, "document"> & { readonly document: string };

const select = "SELECT tenant, uid, kind, space, name, version, digest, document FROM cards";

export async function insertCard(writer: TableWriter, card: StoredCard, now: number): Promise<void> {
  const { tenant, uid, kind, space, name, version, digest, document } = card;

  await writer.run(
    `INSERT INTO cards (tenant, uid, kind, space, name, version, digest, created_at, document)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    [tenant, uid, kind, space, name, version, digest, now, stringifyExact(document)],
  );
}

export async function findCardByUid(
  reader: TableReader,
  tenant: string,
  uid: string,
): Promise<StoredCard | undefined> {
  return parseCardRow(await reader.all<Row>(`${select} WHERE tenant = ? AND uid = ?`, [tenant, uid]));
}

/** A `uid`, if one is given, must be that card's. */
export async function findCardByRef(
  reader: TableReader,
  tenant: string,
  ref: Omit<CardName, "space"> & { readonly space?: string; readonly uid?: string },
): Promise<StoredCard | undefined> {
  const card = parseCardRow(
    await reader.all<Row>(
      `${select} WHERE tenant = ? AND kind = ? AND space = ? AND name = ? AND version = ?`,
      [tenant, ref.kind, ref.space ?? "default", ref.name, ref.version],
    ),
  );

  return ref.uid === undefined || ref.uid === card?.uid ? card : undefined;
}

export function listCardRefs(
  reader: TableReader,
  tenant: string,
  filter: CardFilter,
): Promise<RegisteredRef[]> {
  const { kind = "", name = "", after = "", limit } = filter;

  return reader.all(
    `SELECT kind, name, version, space, uid FROM cards
     WHERE tenant = ? AND uid > ? AND ? IN ('', kind) AND ? IN ('', name) ORDER BY uid LIMIT ?`,
    [tenant, after, kind, name, limit],
  );
}

export function toCardRef({ kind, name, version, space, uid }: RegisteredRef): RegisteredRef {
  return { kind, name, version, space, uid };
}

function parseCardRow([row]: readonly Row[]): StoredCard | undefined {
  return row && { ...row, document: parseExact(row.document) as JsonObject };
}
