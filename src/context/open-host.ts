import type { ProviderDocument } from "../workflow/schema.ts";
import type { Consents } from "./host/consent.ts";
import { gather } from "./host/gather.ts";
import { notice, type Registry, undeclared } from "./host/registry.ts";
import { renew } from "./host/renewal.ts";
import { rests } from "./host/rests.ts";
import { retrievalOf } from "./host/retrieval.ts";
import { openSession } from "./host/session.ts";
import { type Place, sourceOf } from "./host/source.ts";
import { verifyFrames } from "./host/verify.ts";
import type { ContextHost, Description } from "./host.ts";
import { scopesToConsent } from "./protocol/scopes.ts";

export interface HostOptions extends Place {
  readonly providers: Readonly<Record<string, ProviderDocument>>;
  readonly consents: Consents;
}

export function openHost(options: HostOptions): ContextHost {
  const failures = rests();
  const sessions = new Map(
    Object.entries(options.providers).map(([id, document]) => [
      id,
      openSession(sourceOf(id, document, options), failures),
    ]),
  );
  const registry: Registry = { sessions, consents: () => options.consents() };

  return {
    async retrieve(request, held, signal) {
      const gathering = held?.length
        ? renew(registry, request, held, signal)
        : gather(registry, request, signal);

      return retrievalOf(request, await gathering);
    },
    verify: (frames, signal) => verifyFrames(registry, frames, signal),
    describe: (id) => describe(registry, id),
    async close() {
      await Promise.all([...sessions.values()].map((session) => session.close()));
    },
  };
}

async function describe({ sessions }: Registry, id: string): Promise<Description | { fault: string }> {
  const session = sessions.get(id);
  if (!session) return { fault: notice(id, undeclared) };

  const { target, overHttp } = session.source;
  const outcome = await session.ask<Description>(async ({ provider: { name, version, data_flow } }) => ({
    instead: { name, version, target, scopes: scopesToConsent(data_flow, overHttp) },
  }));

  return "instead" in outcome
    ? outcome.instead
    : { fault: notice(id, "fault" in outcome ? outcome.fault : "failed") };
}
