// A tenant's view of the server: its own cards, files and traces.

import type { Fallible } from "../../core/result.ts";
import { findCardByRef, type StoredCard } from "../../store/service/cards.ts";
import type { EvidenceFiles } from "../../store/service/evidence.ts";
import { openTenantEvidence } from "../../store/service/evidence-blobs.ts";
import { listSpanBatches, readTraceSize } from "../../store/service/traces.ts";
import type { CardRef } from "../../verifiers/result.ts";
import type { Service } from "../service.ts";
import { largestFile } from "./limits.ts";

/** The part of a service that cards and evidence need. */
export type Registry = Pick<Service, "ws" | "tables">;

/** All that a card or a request can reach: what its own tenant has put on the server. */
export interface TenantData {
  card(ref: CardRef): Promise<StoredCard | undefined>;
  sizeOf(sha256: string): Promise<number | undefined>;
  read(sha256: string): Promise<Uint8Array>;
  /** JSON lists of spans. */
  spans(traceId: string): Promise<Fallible<readonly string[]>>;
}

export function resolveHome({ ws }: Registry): string {
  return ws.home;
}

export async function openTenantFiles(registry: Registry, tenant: string): Promise<EvidenceFiles> {
  return openTenantEvidence((await registry.ws.openEngine()).store, resolveHome(registry), tenant);
}

export function openTenantData(registry: Registry, tenant: string): TenantData {
  const { tables } = registry;

  return {
    card: (ref) => findCardByRef(tables, tenant, ref),
    sizeOf: async (sha256) => (await openTenantFiles(registry, tenant)).sizeOf(sha256),
    read: async (sha256) => (await openTenantFiles(registry, tenant)).read(sha256),

    async spans(traceId) {
      const size = await readTraceSize(tables, tenant, traceId);
      if (size === 0) return { fault: `no span of the trace ${traceId} has arrived` };
      if (size > largestFile) return { fault: `the trace ${traceId} is over 20 MiB` };

      return { value: await listSpanBatches(tables, tenant, traceId) };
    },
  };
}
