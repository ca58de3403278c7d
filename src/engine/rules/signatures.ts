import type { DecisionKind } from "../../gates/gate.ts";
import { noTally } from "../../journal/quorum.ts";
import { type RunState, type Signature, stepState } from "../../journal/state.ts";
import type { Bound } from "../../subjects/bound.ts";
import type { GateStep } from "../../workflow/plan.ts";
import { lapseAt } from "./expiry.ts";

/** How far a gate with `approvers` has come towards a quorum on its subjects as they are now. */
export interface Canvass {
  readonly quorum: number;
  /** Whichever of the two has more signatures. */
  readonly towards: "approved" | "waived";
  readonly signedBy: readonly string[];
  readonly needed: number;
}

export function canvassOf(state: RunState, step: GateStep, bound: Bound, now: number): Canvass | undefined {
  if (!step.gate.approvers) return undefined;

  const { quorum } = step.gate.approvers;
  const live = liveAssents(state, step, bound, now);
  const who = (kind: DecisionKind): string[] =>
    live.flatMap(({ signer, event }) => (event.decision === kind ? [signer.principal] : []));

  const towards = who("waived").length > who("approved").length ? "waived" : "approved";
  const signedBy = who(towards);

  return { quorum, towards, signedBy, needed: Math.max(0, quorum - signedBy.length) };
}

/** The approvals and waivers of these bytes that have neither lapsed nor been spent on an earlier visit. */
export function liveAssents(
  state: RunState,
  step: GateStep,
  bound: Bound,
  now: number,
): readonly Signature[] {
  const spent = spentAt(state, step);

  return (state.tallies.get(step.id) ?? noTally).assents.filter(
    ({ event }) => event.digest === bound.digest && event.seq > spent && !lapseAt(step.gate, event.at, now),
  );
}

/** What a signature must be newer than, for every effect that the gate grants to start on it. */
export function spentAt(state: RunState, { gate }: GateStep): number {
  let latest = 0;

  for (const { id, requires } of state.plan.byId.values()) {
    if (requires !== undefined && gate.grants.includes(requires))
      latest = Math.max(latest, stepState(state, id).spentAt);
  }

  return latest;
}

/** "1 more signature", or "2 signatures" while there is none. */
export function describeNeed({ needed, signedBy }: Pick<Canvass, "needed" | "signedBy">): string {
  return `${needed} ${signedBy.length > 0 ? "more " : ""}signature${needed === 1 ? "" : "s"}`;
}
