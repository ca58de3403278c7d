// Finds the effects that block a stopped run: those that failed part-way, and those that are uncertain in
// another run.

import { type RunState, stepState } from "../../journal/state.ts";
import { getWorkflowHistory, type Records } from "../../rules/records.ts";
import { hasUsedAllRetries } from "../../rules/targets.ts";
import { getStep, listWithDescendants } from "../../workflow/structure.ts";
import type { OtherDoubt } from "../views.ts";

/** The other run's uncertain effect that stopped this run, and whether it has been resolved since. */
export function findOtherDoubt(records: Records): OtherDoubt | undefined {
  const { status, stop } = records.state;
  if (status !== "uncertain" || stop?.refusal?.kind !== "in_doubt") return undefined;

  const { run, step } = stop.refusal;
  const open = [...getWorkflowHistory(records).open.values()];

  return { run, step, resolved: !open.some((effect) => effect.run === run && effect.target.step === step) };
}

/** The effects that failed after they had begun, and that a person's retry would start again. */
export function listFailedEffects(state: RunState): readonly string[] {
  if (state.status !== "failed" || state.cursor === undefined) return [];

  return listWithDescendants(getStep(state.plan, state.cursor))
    .filter(
      (step) =>
        step.requires !== undefined &&
        [...stepState(state, step.id).latest.keys()].some((item) => hasUsedAllRetries(state, step, item, 0)),
    )
    .map(({ id }) => id);
}
