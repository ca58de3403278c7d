// Decides what to do about a plain step, such as a build, whose input files changed after it ran.

import type { Waiting } from "../journal/events.ts";
import { findOutdatedSteps } from "../journal/plain-steps.ts";
import { type RunState, stepState } from "../journal/state.ts";
import type { Step } from "../workflow/plan.ts";
import { describeOutdated } from "./explain-refusal.ts";

/**
 * Whether the step may run again without asking. By default it may not if that could overwrite someone's
 * edit.
 */
export function mayRerun(state: RunState, step: Step): boolean {
  const plainStep = state.plainSteps.get(step.id);
  const mayOverwrite = [...(plainStep?.drift.keys() ?? [])].some((key) => plainStep?.rewrote.has(key));

  return (step.idempotent && !mayOverwrite) || plainStep?.rerun !== undefined;
}

/** The outdated steps before a position that a person has to `resolve`. */
export function listStepsToResolve(state: RunState, before: number): readonly Step[] {
  return findOutdatedSteps(state, before).filter((step) => !mayRerun(state, step));
}

export function describeOutdatedWait(
  state: RunState,
  steps: readonly Step[],
): { reason: string; waiting: Waiting[] } {
  const summaries = steps.map(({ id }) => describeOutdated(state, id)).join("; ");
  const advice = steps.every(({ idempotent }) => idempotent)
    ? "It writes to a file that was edited, so running it unasked could undo that edit"
    : "To have it run again unasked, add `idempotent: true` to it, or give it a gate of its own";

  return {
    reason: `${summaries}, so what it made may be out of date. Answer retry to run it again, or done if it is still good. ${advice}`,
    waiting: steps.map(({ id }) => ({
      step: id,
      visit: stepState(state, id).visits,
      for: "resolution",
      outdated: true,
    })),
  };
}
