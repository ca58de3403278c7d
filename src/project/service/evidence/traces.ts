import { insertSpans } from "../../../store/service/traces.ts";
import { checkApart } from "../checker/pool.ts";
import type { Principal, Service } from "../service.ts";
import { batchesOf } from "./spans.ts";

const largestReadHere = 64 * 1024;

/** Stores the spans of an OTLP/JSON export durably: all of them, or none. */
export async function receiveTraces(
  service: Service,
  { tenant }: Principal,
  bytes: Uint8Array,
): Promise<void> {
  const batches =
    bytes.length <= largestReadHere ? batchesOf(bytes) : await checkApart(service, tenant, "spans", bytes);

  await service.tables.write(async (writer) => {
    for (const batch of batches) await insertSpans(writer, tenant, batch, Date.now());
  });
}
