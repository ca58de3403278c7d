import { beginningOf } from "../../journal/decisions.ts";
import type { Grant } from "../../journal/events.ts";
import { type RunState, stepState } from "../../journal/state.ts";
import type { Step } from "../../workflow/plan.ts";
import { grantorsOf } from "../../workflow/structure.ts";
import { explainRefusal, sentenceOf } from "./explain.ts";
import { describeNeed } from "./signatures.ts";
import { type Standings, standingOf } from "./standings.ts";

/** The approval on which a step may act now. One that an earlier visit acted on does not count again. */
export function grantFor(
  state: RunState,
  standings: Standings,
  step: Step,
  operation: string,
): Grant | undefined {
  for (const { id } of grantorsOf(state.plan, operation)) {
    const decision = state.decisions.get(id);
    const fresh = decision && beginningOf(decision) > stepState(state, step.id).spentAt;

    if (fresh && standingOf(standings, id).state === "satisfied")
      return { operation, gate: id, decision: decision.event.seq };
  }

  return undefined;
}

/** Why `grantFor` found none. */
export function refusalOf(state: RunState, standings: Standings, step: Step, operation: string): string {
  const used = grantorsOf(state.plan, operation).find(
    ({ id }) => standingOf(standings, id).state === "satisfied",
  );

  if (!used) return sentenceOf(explainRefusal(state, standings, operation));

  const { canvass } = standingOf(standings, used.id);
  const wanted = canvass ? describeNeed(canvass) : "a new decision";

  return `${step.id} has already run on this approval, so running it again needs ${wanted} at ${used.id}`;
}
