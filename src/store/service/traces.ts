// The table of OpenTelemetry spans that clients have exported.

import type { TableReader, TableWriter } from "./tables.ts";

export const traceTables = [
  `CREATE TABLE span_batches (
    tenant TEXT NOT NULL, trace_id TEXT NOT NULL, digest TEXT NOT NULL,
    size BIGINT NOT NULL, created_at BIGINT NOT NULL, spans TEXT NOT NULL,
    PRIMARY KEY (tenant, trace_id, digest))`,
];

/** The spans of one trace that came in one export, as a JSON list. */
export interface SpanBatch {
  readonly traceId: string;
  readonly digest: string;
  readonly spans: string;
}

/** A batch that an exporter sends again is kept once. */
export async function insertSpans(
  writer: TableWriter,
  tenant: string,
  batch: SpanBatch,
  now: number,
): Promise<void> {
  await writer.run(
    `INSERT INTO span_batches (tenant, trace_id, digest, size, created_at, spans)
     VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
    [tenant, batch.traceId, batch.digest, batch.spans.length, now, batch.spans],
  );
}

export async function readTraceSize(reader: TableReader, tenant: string, traceId: string): Promise<number> {
  const [row] = await reader.all<{ size: number | null }>(
    "SELECT SUM(size) AS size FROM span_batches WHERE tenant = ? AND trace_id = ?",
    [tenant, traceId],
  );

  return Number(row?.size ?? 0);
}

export async function listSpanBatches(
  reader: TableReader,
  tenant: string,
  traceId: string,
): Promise<string[]> {
  const rows = await reader.all<{ spans: string }>(
    "SELECT spans FROM span_batches WHERE tenant = ? AND trace_id = ?",
    [tenant, traceId],
  );

  return rows.map(({ spans }) => spans);
}
