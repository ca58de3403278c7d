import type { ContextHost } from "../../context/host.ts";
import type { Environment } from "../../core/actor.ts";
import { computeJsonDigest } from "../../core/digest.ts";
import { readProject } from "../../engine/project-reader.ts";
import { type ConsentGranted, isConsentValid } from "../../journal/provider-consent.ts";
import type { Store } from "../../store/store.ts";
import type { Plan } from "../../workflow/plan.ts";

interface HostEnvironment {
  readonly dir: string;
  readonly home: string;
  readonly env: Environment;
  store(): Promise<Store | undefined>;
}

export interface ContextHosts {
  getHost(plan: Pick<Plan, "providers" | "secrets">): Promise<ContextHost>;
  close(): Promise<void>;
}

/** Keeps one context host for each set of providers, and opens it when it is first needed. */
export function createContextHosts({ dir, home, env, store }: HostEnvironment): ContextHosts {
  const hosts = new Map<string, Promise<ContextHost>>();

  // Consent is read for each request, so that a revocation also applies to a run in progress.
  const consents = async (): Promise<readonly ConsentGranted[]> => {
    const opened = await store();

    return opened
      ? (await readProject(opened)).consents.filter((receipt) => isConsentValid(receipt, Date.now()))
      : [];
  };

  return {
    getHost({ providers, secrets }) {
      const hasSecrets = secrets.length > 0;
      const key = computeJsonDigest([providers, hasSecrets]);
      const host =
        hosts.get(key) ??
        import("../../context/open-host.ts").then(({ openHost }) =>
          openHost({ dir, home, env, hasSecrets, providers, consents }),
        );
      hosts.set(key, host);

      return host;
    },

    async close() {
      const open = [...hosts.values()];
      hosts.clear();
      await Promise.all(open.map(async (host) => (await host).close()));
    },
  };
}
