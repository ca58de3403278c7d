import { checkConformance, type NamedConformanceResult } from "../../context/conformance/conformance.ts";
import { createSource } from "../../context/host/source.ts";
import type { Environment } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";
import { findHome } from "../../store/project-home.ts";
import type { ProviderDocument } from "../../workflow/schema.ts";
import { resolveExistingFolder } from "../locate.ts";

export interface ConformanceView {
  readonly ok: boolean;
  readonly checks: readonly NamedConformanceResult[];
}

export interface ProviderCheckOptions {
  readonly dir: string;
  readonly env: Environment;
  readonly signal?: AbortSignal;
}

/** Runs the protocol's conformance checks on a provider, connecting as a workflow would. */
export async function checkProvider(
  provider: Pick<ProviderDocument, "command" | "url" | "token_env">,
  { dir, env, signal }: ProviderCheckOptions,
): Promise<ConformanceView> {
  const source = createSource("conformance", provider, {
    dir: resolveExistingFolder(dir),
    home: findHome(dir),
    env,
  });
  const address = await source.address();
  if ("fault" in address) throw new ProvisoError("PROVIDER_FAILED", `The provider ${address.fault}.`);

  const checks = await checkConformance({ address, source, signal });

  return { checks, ok: checks.every(({ status }) => status !== "failed") };
}
