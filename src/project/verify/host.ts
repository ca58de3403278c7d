import { existsSync } from "node:fs";
import { ProvisoError } from "../../core/error.ts";
import { getCacheFolder } from "../../documents/disk-cache.ts";
import { createExtractor } from "../../documents/extractor.ts";
import { findHome } from "../../store/project-home.ts";
import { listAgentCalls } from "../../verifiers/card/reads.ts";
import type { Verifier } from "../../verifiers/card/verifier.ts";
import { checkRoutes, parseRoutes } from "../../verifiers/execute/host.ts";
import { locateWorkflow } from "../locate.ts";
import type { CardHost } from "./card-host.ts";

export interface CardHostOptions {
  /** Any folder. If it is in a project, that project's agents and budgets apply. */
  readonly dir: string;
  readonly verifier: Verifier;
  /** By step or requirement id: `native`, or an entry of the project's `agents`. */
  readonly routes?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** Sets up what a card needs to run outside any workflow: the extractor, the agents and the budget. */
export async function createCardHost({
  dir,
  verifier,
  routes: names,
  signal,
}: CardHostOptions): Promise<CardHost> {
  const routes = parseRoutes(names);
  const fault = checkRoutes(verifier, routes);
  if (fault) throw new ProvisoError("ROUTE_INVALID", fault);

  const project = locateWorkflow(dir);
  const home = findHome(project.dir);
  const cacheFolder = existsSync(home) ? getCacheFolder(home) : undefined;
  const needsAgents = listAgentCalls(verifier).length > 0 && [project.file, home].some(existsSync);
  const settings = needsAgents
    ? await (await import("./budget/host.ts")).readCommandSettings(project.dir)
    : undefined;
  const deployments = settings?.agents ?? {};
  const host = { extractor: createExtractor({ cacheFolder }), deployments, env: process.env, routes, signal };

  if (settings && Object.keys(settings.budgets).length > 0) {
    const { createBudgetedHost } = await import("./budget/host.ts");
    return createBudgetedHost(project.dir, settings, verifier.ref.name, host);
  }

  return { host, judge: (work) => work(host), close: async () => {} };
}
