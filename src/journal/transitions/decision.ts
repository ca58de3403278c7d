// How decisions change a run's state.

import { getStep } from "../../workflow/structure.ts";
import { createCarriedDecision, createDecision, isRefusal, setOwnDecision } from "../decisions.ts";
import type { EventOf } from "../events.ts";
import { countDecision } from "../quorum.ts";
import { type RunDecision, type RunState, stepState, type Transitions } from "../state.ts";

export const decisionTransitions = {
  decision(state, event) {
    const approvers = getStep(state.plan, event.gate).gate?.approvers;
    const before = state.decisions.get(event.gate);
    if (approvers) countDecision(state, approvers, event);
    else applyDecision(state, event);

    // A signature that completes no quorum leaves the gate unanswered.
    if (state.decisions.get(event.gate) === before) return;

    const step = stepState(state, event.gate);
    step.skip = undefined;
    step.askedAt = undefined;
  },

  decision_carried(state, event) {
    // This event is not signed, so at a gate with approvers it may only be an objection.
    if (getStep(state.plan, event.gate).gate?.approvers && !isRefusal(event.decision)) {
      throw new TypeError("A signed approval stays with its run");
    }

    state.decisions.set(event.gate, createCarriedDecision(event, findBase(state, event)));
    if (isRefusal(event.decision)) state.passes.delete(event.gate);
  },

  decision_restored(state, { gate }) {
    setOwnDecision(state, gate, state.ownDecisions.get(gate));
  },
} satisfies Partial<Transitions>;

function applyDecision(state: RunState, event: EventOf<"decision">): void {
  const { gate, decision, check, digest } = event;
  const current = createDecision(event, { base: findBase(state, event) });
  setOwnDecision(state, gate, current);

  if (isRefusal(decision)) state.passes.delete(gate);
  else if (check) state.passes.set(gate, (state.passes.get(gate) ?? new Map()).set(digest, current));
}

function findBase(state: RunState, event: { gate: string; base?: number }): RunDecision | undefined {
  const base = event.base === undefined ? undefined : state.decisions.get(event.gate);
  if (base?.event.seq !== event.base) throw new TypeError("A decision builds on its gate's last one");

  return base;
}
