// Applies a gate's `valid_for` to approvals, waivers and passes.
import type { RunDecision } from "../journal/state.ts";
import type { GateDefinition } from "../workflow/plan.ts";

/** Why an approval or waiver does not count at this time: it is too old, or dated in the future. */
export type Expiry = { readonly kind: "expired"; readonly since: number } | { readonly kind: "postdated" };

/** Checks the time `at` against the gate's `valid_for`. `undefined` if it is still valid. */
export function findExpiry({ validForMs }: GateDefinition, at: string, now: number): Expiry | undefined {
  if (validForMs === undefined) return undefined;

  const made = Date.parse(at);
  if (Number.isNaN(made) || made > now) return { kind: "postdated" };

  return now - made > validForMs ? { kind: "expired", since: made + validForMs } : undefined;
}

/** A quorum expires as soon as any of its signatures does. An objection never expires. */
export function findDecisionExpiry(
  gate: GateDefinition,
  last: RunDecision | undefined,
  now: number,
): Expiry | undefined {
  if (last?.event.decision !== "approved" && last?.event.decision !== "waived") return undefined;

  return [...last.signatures, last].map(({ event }) => findExpiry(gate, event.at, now)).find(Boolean);
}
