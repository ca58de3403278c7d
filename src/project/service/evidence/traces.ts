import { digestOf } from "../../../core/digest.ts";
import { ProvisoError } from "../../../core/error.ts";
import { groupedBy } from "../../../core/grouped.ts";
import { isObject, type Json } from "../../../core/json.ts";
import { insertSpans, type SpanBatch } from "../../../store/service/traces.ts";
import { spansOfOtlp } from "../../../verifiers/trace/otlp.ts";
import type { Principal, Service } from "../service.ts";

/** Stores the spans of an OTLP/JSON export durably: all of them, or none. */
export async function receiveTraces(service: Service, { tenant }: Principal, exported: Json): Promise<void> {
  const batches = batchesOf(exported);

  await service.tables.write(async (writer) => {
    for (const batch of batches) await insertSpans(writer, tenant, batch, Date.now());
  });
}

function batchesOf(exported: Json): SpanBatch[] {
  // Protobuf JSON leaves an empty list out.
  if (isObject(exported) && Object.keys(exported).length === 0) return [];

  const spans = spansOfOtlp(exported);
  if ("fault" in spans) throw new ProvisoError("REQUEST_INVALID", `The export is refused: ${spans.fault}.`);

  const byTrace = groupedBy(spans.value, (span) => String(span.trace_id));

  return Array.from(byTrace, ([traceId, trace]) => {
    const text = JSON.stringify(trace);

    return { traceId, digest: digestOf(text), spans: text };
  });
}
