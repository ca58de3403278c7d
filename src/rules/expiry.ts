import type { StandingDecision } from "../journal/state.ts";
import type { GateDefinition } from "../workflow/plan.ts";

/** Why the time of an approval or waiver keeps it from counting. */
export type Expiry = { readonly kind: "expired"; readonly since: number } | { readonly kind: "postdated" };

/** Judges something dated `at` by the gate's `valid_for`. */
export function lapseAt({ validForMs }: GateDefinition, at: string, now: number): Expiry | undefined {
  if (validForMs === undefined) return undefined;

  const made = Date.parse(at);
  if (Number.isNaN(made) || made > now) return { kind: "postdated" };

  return now - made > validForMs ? { kind: "expired", since: made + validForMs } : undefined;
}

/** A quorum lapses with any signature that it rests on. A no never does. */
export function lapseOf(
  gate: GateDefinition,
  last: StandingDecision | undefined,
  now: number,
): Expiry | undefined {
  if (last?.event.decision !== "approved" && last?.event.decision !== "waived") return undefined;

  return [...last.signatures, last].map(({ event }) => lapseAt(gate, event.at, now)).find(Boolean);
}
