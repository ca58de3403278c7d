import type { Grant } from "../../journal/events.ts";
import { type RunState, stepState } from "../../journal/state.ts";
import type { Step } from "../../workflow/plan.ts";
import { grantorsOf } from "../../workflow/structure.ts";
import { explainRefusal, sentenceOf } from "./explain.ts";
import { type Standings, standingOf } from "./standings.ts";

/** The approval on which a step may act now. One that an earlier visit acted on does not count again. */
export function grantFor(
  state: RunState,
  standings: Standings,
  step: Step,
  operation: string,
): Grant | undefined {
  for (const { id } of grantorsOf(state.plan, operation)) {
    const decision = state.decisions.get(id)?.event.seq ?? 0;
    const fresh = decision > stepState(state, step.id).spentAt;

    if (fresh && standingOf(standings, id).state === "satisfied") return { operation, gate: id, decision };
  }

  return undefined;
}

/** Why `grantFor` found none. */
export function refusalOf(state: RunState, standings: Standings, step: Step, operation: string): string {
  const used = grantorsOf(state.plan, operation).find(
    ({ id }) => standingOf(standings, id).state === "satisfied",
  );

  return used
    ? `${step.id} has already run on this approval, so running it again needs a new decision at ${used.id}`
    : sentenceOf(explainRefusal(state, standings, operation));
}
