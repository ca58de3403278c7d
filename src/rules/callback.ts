// Rules for a step with `callback`, after which the run waits for an answer.
import { ProvisoError } from "../core/error.ts";
import type { CallbackAnswer } from "../journal/events.ts";
import { type RunState, stepState } from "../journal/state.ts";
import type { Step } from "../workflow/plan.ts";
import { getStep } from "../workflow/structure.ts";
import { findJumpTarget } from "./route.ts";

export interface Recommendation {
  readonly decision: CallbackAnswer;
  readonly reasons: readonly string[];
  readonly alternatives: readonly CallbackAnswer[];
}

/**
 * The suggested answer to a callback. It authorizes nothing, and `advance` never takes a run past a failure.
 */
export function recommend(state: RunState, step: Step): Recommendation {
  const { outcome = "failed", reason, visits } = stepState(state, step.id);
  const target = findJumpTarget(state, step, outcome);
  const summary = reason ? `${step.id} ${outcome}: ${reason}` : `${step.id} ${outcome}`;
  const goesOn =
    target === undefined ? outcome === "passed" || step.gate?.enforcement === "advisory" : target !== "$fail";
  if (!goesOn)
    return {
      decision: "terminate",
      reasons: [summary, "the workflow has no way on from that"],
      alternatives: [],
    };

  const following = findNextStep(state, step);
  if (following && stepState(state, following.id).visits >= following.maxVisits) {
    return {
      decision: "terminate",
      reasons: [summary, `${following.id} has used its max_visits of ${following.maxVisits}`],
      alternatives: [],
    };
  }

  const again: CallbackAnswer[] = visits < step.maxVisits ? ["return"] : [];

  return {
    decision: "advance",
    reasons: [summary, following ? `${following.id} comes next` : "no step is left"],
    alternatives: [...again, "terminate"],
  };
}

/** The step that `advance` leads to. */
export function findNextStep(state: RunState, step: Step): Step | undefined {
  const target = findJumpTarget(state, step, stepState(state, step.id).outcome ?? "failed");

  return target === undefined ? state.plan.steps[step.position + 1] : state.plan.byId.get(target);
}

export function isWaitingForCallback(state: RunState, id: string): boolean {
  const live = state.status === "waiting" || state.status === "running";

  if (!live || state.cursor !== id) return false;

  const { open, outcome } = stepState(state, id);

  return getStep(state.plan, id).callback && !open && outcome !== "skipped";
}

/** An error if the run is not waiting for this callback, or if the answer is for another visit. */
export function checkCallbackReply(
  state: RunState,
  step: Step,
  visit: number | undefined,
): ProvisoError | undefined {
  const { visits } = stepState(state, step.id);

  if (visit !== undefined && visit !== visits) {
    return new ProvisoError(
      "CALLBACK_VISIT_MISMATCH",
      `The answer is for visit ${visit} of ${step.id}, and the run is at visit ${visits}. Look again with \`proviso status\`.`,
    );
  }

  if (isWaitingForCallback(state, step.id)) return undefined;

  return new ProvisoError(
    "CALLBACK_NOT_WAITING",
    `Run ${state.run} is not parked after ${step.id}. See \`proviso status\`.`,
  );
}
