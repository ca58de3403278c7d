import type { ProviderDocument } from "../workflow/schema.ts";
import type { LoadConsents } from "./host/consent.ts";
import { gatherFrames } from "./host/gather.ts";
import { formatNotice, type ProviderRegistry, undeclaredReason } from "./host/registry.ts";
import { renewFrames } from "./host/renewal.ts";
import { createCooldowns } from "./host/rests.ts";
import { buildRetrieval } from "./host/retrieval.ts";
import { openSession } from "./host/session.ts";
import { createSource, type ProviderEnvironment } from "./host/source.ts";
import { verifyFrames } from "./host/verify.ts";
import type { ContextHost, ProviderDescription } from "./host.ts";
import { listScopesNeedingConsent } from "./protocol/scopes.ts";

export interface ContextHostOptions extends ProviderEnvironment {
  readonly providers: Readonly<Record<string, ProviderDocument>>;
  readonly consents: LoadConsents;
}

/** Creates the context host for a workflow's providers. None is started until it is needed. */
export function openHost(options: ContextHostOptions): ContextHost {
  const failures = createCooldowns();
  const sessions = new Map(
    Object.entries(options.providers).map(([id, document]) => [
      id,
      openSession(createSource(id, document, options), failures),
    ]),
  );
  const registry: ProviderRegistry = { sessions, consents: () => options.consents() };

  return {
    async retrieve(request, held, signal) {
      const gathering = held?.length
        ? renewFrames(registry, request, held, signal)
        : gatherFrames(registry, request, signal);

      return buildRetrieval(request, await gathering);
    },
    verify: (frames, signal) => verifyFrames(registry, frames, signal),
    describe: (id) => describeProvider(registry, id),
    async close() {
      await Promise.all([...sessions.values()].map((session) => session.close()));
    },
  };
}

async function describeProvider(
  { sessions }: ProviderRegistry,
  id: string,
): Promise<ProviderDescription | { fault: string }> {
  const session = sessions.get(id);
  if (!session) return { fault: formatNotice(id, undeclaredReason) };

  const { target, overHttp } = session.source;
  const outcome = await session.ask<ProviderDescription>(
    async ({ provider: { name, version, data_flow } }) => ({
      instead: { name, version, target, scopes: listScopesNeedingConsent(data_flow, overHttp) },
    }),
  );

  return "instead" in outcome
    ? outcome.instead
    : { fault: formatNotice(id, "fault" in outcome ? outcome.fault : "failed") };
}
