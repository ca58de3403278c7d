// Opens and closes a round of a step and of the steps inside it.
import { getStep, listWithDescendants } from "../../workflow/structure.ts";
import { type RunState, stepState } from "../state.ts";

export function openRound(state: RunState, id: string, seq: number): void {
  for (const member of listWithDescendants(getStep(state.plan, id))) {
    const step = stepState(state, member.id);
    step.open = true;
    step.roundAt = seq;
    step.reply = undefined;
    step.skip = undefined;
  }
}

/** Makes the run evaluate the `when` of its current step again, unless that has started. */
export function forgetMetConditions(state: RunState): void {
  for (const step of state.steps.values()) step.isConditionMet = false;
}

export function closeRound(state: RunState, id: string): void {
  for (const member of listWithDescendants(getStep(state.plan, id))) stepState(state, member.id).open = false;
}
