import { digestOf } from "../../../core/digest.ts";
import { ProvisoError } from "../../../core/error.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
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

  const byTrace = new Map<string, JsonObject[]>();

  for (const span of spans.value) {
    const trace = byTrace.get(String(span.trace_id)) ?? [];
    byTrace.set(String(span.trace_id), trace);
    trace.push(span);
  }

  return Array.from(byTrace, ([traceId, trace]) => {
    const text = JSON.stringify(trace);

    return { traceId, digest: digestOf(text), spans: text };
  });
}
