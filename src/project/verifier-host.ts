import { existsSync } from "node:fs";
import { join } from "node:path";
import { ProvisoError } from "../core/error.ts";
import { agentCallsOf } from "../verifiers/card/reads.ts";
import type { Verifier } from "../verifiers/card/verifier.ts";
import { type Host, routesFault, routesNamed } from "../verifiers/execute/host.ts";
import { cacheFolderIn } from "../verifiers/extract/disk-cache.ts";
import { createExtractor } from "../verifiers/extract/extractor.ts";
import { homeName, locateWorkflow } from "./locate.ts";

export interface HostOptions {
  /** Any folder in the project. There need be no project. */
  readonly dir: string;
  readonly verifier: Verifier;
  /** By step or requirement id: `native`, or an entry of the project's `agents`. */
  readonly routes?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** What a card needs to run on its own, outside any workflow. */
export async function hostFor({ dir, verifier, routes: names, signal }: HostOptions): Promise<Host> {
  const routes = routesNamed(names);
  const fault = routesFault(verifier, routes);
  if (fault) throw new ProvisoError("ROUTE_INVALID", fault);

  const project = locateWorkflow(dir);
  const home = join(project.dir, homeName);
  const cacheFolder = existsSync(home) ? cacheFolderIn(home) : undefined;
  const needsAgents = agentCallsOf(verifier).length > 0 && existsSync(project.file);
  const deployments = needsAgents ? await (await import("./workflow-file.ts")).readAgents(project.file) : {};

  return { extractor: createExtractor({ cacheFolder }), deployments, env: process.env, routes, signal };
}
