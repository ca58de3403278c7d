import type { Json } from "../../core/json.ts";
import type { Verifier } from "../card/verifier.ts";
import type { Evidence } from "../evidence.ts";
import type { ModelUsage, RequirementResult } from "../result.ts";
import type { Host } from "./host.ts";

/** One run of a Verifier over one set of evidence, as far as it has come. */
export interface Execution {
  readonly verifier: Verifier;
  readonly evidence: ReadonlyMap<string, Evidence>;
  readonly host: Host;
  /** Whether nobody will read why a requirement at the top level passed. */
  readonly isTerse: boolean;
  readonly steps: Map<string, Ended>;
  readonly judged: Map<string, RequirementResult>;
  readonly usage: ModelUsage[];
}

/** `sources` are the slots that the output derives from, which are those that may be cited. */
export type Ended =
  { readonly output: Json; readonly sources: readonly string[] } | (Gap & { readonly ran: boolean });

/** Why there is no value. `not_applicable` comes only from a false `when`, here or upstream. */
export interface Gap {
  readonly gap: "inconclusive" | "not_applicable";
  readonly reason: string;
}

export function inconclusive(reason: string): Gap {
  return { gap: "inconclusive", reason };
}

/** When both a failure and a false `when` apply, the failure counts. */
export function gravest(gaps: readonly Gap[]): Gap | undefined {
  return gaps.find(({ gap }) => gap === "inconclusive") ?? gaps[0];
}
