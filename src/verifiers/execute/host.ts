import type { Deployment } from "../../agents/endpoint.ts";
import type { CallModel } from "../../agents/model.ts";
import type { Environment } from "../../core/actor.ts";
import { listed } from "../../core/words.ts";
import type { Extractor } from "../../documents/extractor.ts";
import { agentCallsOf } from "../card/reads.ts";
import type { Verifier } from "../card/verifier.ts";
import type { Route } from "../result.ts";

/** What an execution may use of the world around it. */
export interface Host {
  readonly extractor: Extractor;
  /** The project's `agents`, which gateway routes name. */
  readonly deployments: Readonly<Record<string, Deployment>>;
  readonly env: Environment;
  /** Replaces the whole route of the step or requirement with that id. */
  readonly routes: Readonly<Record<string, Route>>;
  /** A server's keys are for its `agents` alone, so it makes no call by the native route. */
  readonly refusesNative?: boolean;
  /** Stands in for the plain model call, as one under a budget does. */
  readonly callModel?: CallModel;
  readonly signal?: AbortSignal;
}

/** An override that names no agent call is a mistake, and the call that was meant would go elsewhere. */
export function routesFault(
  verifier: Verifier,
  routes: Readonly<Record<string, unknown>>,
): string | undefined {
  const ids = agentCallsOf(verifier).map(({ id }) => id);
  const stray = Object.keys(routes).find((id) => !ids.includes(id));
  if (stray === undefined) return undefined;

  const known = ids.length > 0 ? `Those that do are ${listed(ids, 20)}.` : "None does.";

  return `${verifier.ref.name} has no step or requirement "${stray}" that asks an agent. ${known}`;
}

/** A route as people write it: `native`, or the name of an entry of `agents`. */
export function routesNamed(names: Readonly<Record<string, string>> = {}): Readonly<Record<string, Route>> {
  return Object.fromEntries(
    Object.entries(names).map(([id, name]) => [
      id,
      name === "native" ? { kind: name } : { kind: "wyrd_gateway", deployment: name },
    ]),
  );
}
