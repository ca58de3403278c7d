// Decides whether `resume --from` may take a run back to a step.
import { ProvisoError } from "../core/error.ts";
import { hasActionSucceeded } from "../journal/outcome.ts";
import { type Attempt, type RunState, stepState } from "../journal/state.ts";
import type { Step } from "../workflow/plan.ts";
import { getStep } from "../workflow/structure.ts";
import { findRunPlanState, type Records } from "./records.ts";
import { listAttemptsInDoubt } from "./run-position.ts";

/** The error, if the run may not go back. `isRetry` is a person's word that a failed effect may be tried again. */
export function checkRestart(records: Records, step: Step, isRetry: boolean): ProvisoError | undefined {
  const { state } = records;
  const { run, status } = state;
  if (status === "cancelled")
    return new ProvisoError(
      "RUN_CANCELLED",
      `Run ${run} was cancelled. Start a new one with \`proviso run\`.`,
    );

  const obstacle = findRouteObstacle(records, step) ?? findEffectObstacle(state, step, isRetry);

  return obstacle === undefined
    ? undefined
    : new ProvisoError("RESUME_FROM_REFUSED", `Run ${run} cannot go back to ${step.id}: ${obstacle}.`);
}

function findRouteObstacle(records: Records, step: Step): string | undefined {
  const { state } = records;
  const { plan, cursor, run } = state;
  const { visits } = stepState(state, step.id);

  if (step.parent !== undefined)
    return `it is inside a group. Use \`proviso resume --from ${plan.steps[step.position]?.id} --run ${run}\``;
  if (visits === 0 || (cursor !== undefined && step.position > getStep(plan, cursor).position))
    return "the run has not come by that step, and --from skips nothing. Name an earlier one";
  if (visits >= step.maxVisits)
    return `it has used its max_visits of ${step.maxVisits}. Start a new run with \`proviso run\``;
  if (state.status === "succeeded" && findRunPlanState(records) === "replaced")
    return "it has ended, and a person has replaced its plan. Start a new run with `proviso run`";

  return undefined;
}

function findEffectObstacle(state: RunState, from: Step, isRetry: boolean): string | undefined {
  const { plan, run } = state;
  const [doubt] = listAttemptsInDoubt(state, false);
  if (doubt)
    return `${doubt.intent.step} may or may not have had its effect. \`proviso status --run ${run}\` shows how to resolve that`;

  const getOwner = ({ intent }: Attempt): Step => getStep(plan, intent.step);
  const begun = state.attempts.filter(
    (attempt) =>
      attempt.intent.receipt.grant && getOwner(attempt).position >= from.position && hasBegun(attempt),
  );

  const done = begun.findLast((attempt) => hasTakenEffect(getOwner(attempt), attempt));
  if (done)
    return `that would repeat ${done.intent.step}, which has had its effect. Name a step after it, or start a new run with \`proviso run\``;

  const failed = isRetry ? undefined : begun.findLast((attempt) => !getOwner(attempt).idempotent);

  return (
    failed &&
    `${failed.intent.step} failed after it had begun, so it may have had its effect. ` +
      `If it is safe to repeat, a person can run \`proviso resume --retry --from ${from.id} --run ${run}\``
  );
}

function hasBegun({ observation, resolution }: Attempt): boolean {
  return observation?.kind !== "no_start" && resolution?.answer !== "retry";
}

function hasTakenEffect(step: Step, attempt: Attempt): boolean {
  return attempt.resolution?.answer === "done" || hasActionSucceeded(step, attempt);
}
