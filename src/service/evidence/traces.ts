// Receives OpenTelemetry traces.

import { computeDigest } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { groupBy } from "../../core/group-by.ts";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { insertSpans, type SpanBatch } from "../../store/service/traces.ts";
import { parseOtlpExport } from "../../verifiers/trace/otlp.ts";
import type { Principal, Service } from "../service.ts";

/** OTLP's answer to an export. */
export interface ExportResponse {
  readonly partialSuccess?: { readonly rejectedSpans: string; readonly errorMessage: string };
}

/**
 * Durably stores the valid spans of an OTLP/JSON export. An exporter never resends a refused request, so one bad
 * span does not refuse the rest. Its own trace is marked, so that it cannot pass a check without that span.
 */
export async function receiveTraces(
  service: Service,
  { tenant }: Principal,
  exported: Json,
): Promise<ExportResponse> {
  // Protobuf JSON leaves an empty list out.
  if (isObject(exported) && Object.keys(exported).length === 0) return {};

  const read = parseOtlpExport(exported);
  if ("fault" in read) throw exportError(read.fault);

  const { spans, rejected } = read.value;
  const errorMessage = rejected[0]?.rejected;
  if (errorMessage && spans.length === 0) throw exportError(errorMessage);

  const batches = groupByTrace([
    ...spans,
    ...rejected.filter(({ trace_id }) => /^[0-9a-f]{32}$/.test(trace_id)),
  ]);

  await service.tables.write(async (writer) => {
    for (const batch of batches) await insertSpans(writer, tenant, batch, Date.now());
  });

  return errorMessage ? { partialSuccess: { rejectedSpans: String(rejected.length), errorMessage } } : {};
}

function exportError(fault: string): ProvisoError {
  return new ProvisoError("REQUEST_INVALID", `The export is refused: ${fault}.`);
}

function groupByTrace(spans: readonly JsonObject[]): SpanBatch[] {
  const byTrace = groupBy(spans, (span) => String(span.trace_id));

  return Array.from(byTrace, ([traceId, trace]) => {
    const text = JSON.stringify(trace);

    return { traceId, digest: computeDigest(text), spans: text };
  });
}
