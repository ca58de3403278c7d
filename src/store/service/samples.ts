// The table of samples that wait for a drift schedule to judge them.

import type { Json } from "../../core/json.ts";
import type { TableReader, TableWriter } from "./tables.ts";

export const sampleTables = [
  `CREATE TABLE samples (
    tenant TEXT NOT NULL, card_uid TEXT NOT NULL, recorded_at BIGINT NOT NULL, arrival INTEGER NOT NULL,
    slot TEXT NOT NULL, batch TEXT NOT NULL,
    PRIMARY KEY (tenant, card_uid, recorded_at, arrival))`,
];

interface Subject {
  readonly tenant: string;
  readonly card_uid: string;
}

/** `batch` is a JSON list of rows. Batches of one moment keep the order in which they came. */
export async function insertSamples(
  writer: TableWriter,
  { tenant, card_uid }: Subject,
  slot: string,
  at: number,
  batch: string,
): Promise<void> {
  await writer.run(
    `INSERT INTO samples (tenant, card_uid, recorded_at, slot, batch, arrival) VALUES (?, ?, ?, ?, ?,
       (SELECT COALESCE(MAX(arrival), 0) + 1 FROM samples WHERE tenant = ? AND card_uid = ? AND recorded_at = ?))`,
    [tenant, card_uid, at, slot, batch, tenant, card_uid, at],
  );
}

export async function listSamples(
  reader: TableReader,
  { tenant, card_uid }: Subject,
  slot: string,
  window: { readonly start: number; readonly end: number },
): Promise<Json[]> {
  const found = await reader.all<{ batch: string }>(
    `SELECT batch FROM samples WHERE tenant = ? AND card_uid = ? AND recorded_at >= ? AND recorded_at < ? AND slot = ?
     ORDER BY recorded_at, arrival`,
    [tenant, card_uid, window.start, window.end, slot],
  );

  return found.flatMap(({ batch }) => JSON.parse(batch) as Json[]);
}

export async function dropSamplesBefore(
  writer: TableWriter,
  { tenant, card_uid }: Subject,
  time: number,
): Promise<void> {
  await writer.run("DELETE FROM samples WHERE tenant = ? AND card_uid = ? AND recorded_at < ?", [
    tenant,
    card_uid,
    time,
  ]);
}
