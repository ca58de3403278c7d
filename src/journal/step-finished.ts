// Builds the fact that ends a step's round.
import type { Step } from "../workflow/plan.ts";
import { listRetrieveStepsReadBy } from "../workflow/structure.ts";
import { computeTotalCost } from "./cost.ts";
import type { StepFinished, StepOutcome } from "./events.ts";
import { type Attempt, listAttemptsWithin, listFrames, type RunState, stepState } from "./state.ts";
import type { StepFacts } from "./step-facts.ts";

const maxObservations = 10;

export function createStepFinished(
  state: RunState,
  step: Step,
  outcome: StepOutcome,
  reason?: string,
): StepFinished {
  const own = stepState(state, step.id);
  const attempts = listAttemptsWithin(state, step);
  const retrieving =
    step.action?.kind === "retrieve" ? [step.id] : listRetrieveStepsReadBy(state.plan, [step]);

  const facts = {
    steps_done: state.stepsFinished + Number(own.outcome === undefined),
    visits: own.visits,
    observations: summarizeAttempts(attempts.slice(-maxObservations)),
    failure: outcome === "passed" || outcome === "skipped" ? null : (reason ?? outcome),
    cost: computeTotalCost(state, attempts),
    context: Object.fromEntries(retrieving.map((id) => [id, listFrames(state, id).length])),
  };

  return { type: "step_finished", step: step.id, outcome, reason, facts };
}

function summarizeAttempts(attempts: readonly Attempt[]): StepFacts["observations"] {
  const observations = [];

  for (const { intent, observation, outcome } of attempts) {
    if (observation && outcome)
      observations.push({ attempt: intent.attempt, kind: observation.kind, outcome });
  }

  return observations;
}
