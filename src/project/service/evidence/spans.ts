import { digestOf } from "../../../core/digest.ts";
import { ProvisoError } from "../../../core/error.ts";
import { isObject, type JsonObject } from "../../../core/json.ts";
import type { SpanBatch } from "../../../store/service/traces.ts";
import { jsonFromText } from "../../../verifiers/json-value.ts";
import { spansOfOtlp } from "../../../verifiers/trace/otlp.ts";

/** The spans of an OTLP/JSON export, trace by trace. */
export function batchesOf(bytes: Uint8Array): SpanBatch[] {
  const document = jsonFromText(new TextDecoder().decode(bytes));
  if ("fault" in document) throw invalid(`The body ${document.fault}`);

  // Protobuf JSON leaves an empty list out.
  if (isObject(document.value) && Object.keys(document.value).length === 0) return [];

  const spans = spansOfOtlp(document.value);
  if ("fault" in spans) throw invalid(`The export is refused: ${spans.fault}`);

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

function invalid(what: string): ProvisoError {
  return new ProvisoError("REQUEST_INVALID", `${what}. Send OTLP/HTTP JSON, as the protocol http/json does.`);
}
