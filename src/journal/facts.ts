import { type Amount, sum } from "../budgets/money.ts";
import type { Step } from "../workflow/plan.ts";
import { contextReadBy } from "../workflow/structure.ts";
import type { AttemptOutcome, Observed, StepFinished, StepOutcome } from "./events.ts";
import { type Attempt, attemptsWithin, framesOf, type RunState, stepState } from "./state.ts";

/** How things stood when a step settled. A callback hands these on, and every step journals them. */
export interface Facts {
  /** How many of the plan's steps have finished at least once, this one included. */
  readonly steps_done: number;
  readonly visits: number;
  /** The last few attempts of this visit. */
  readonly observations: readonly {
    readonly attempt: number;
    readonly kind: Observed["kind"];
    readonly outcome: AttemptOutcome;
  }[];
  readonly failure: string | null;
  /** Of this visit. `null` if any part of it is unknown. */
  readonly cost: Amount | null;
  /** How many frames each `retrieve` step that it is or reads holds. */
  readonly context: Readonly<Record<string, number>>;
}

const mostObservations = 10;

export function stepFinished(
  state: RunState,
  step: Step,
  outcome: StepOutcome,
  reason?: string,
): StepFinished {
  const own = stepState(state, step.id);
  const attempts = attemptsWithin(state, step);
  const retrieving = step.action?.kind === "retrieve" ? [step.id] : contextReadBy(state.plan, [step]);

  const facts = {
    steps_done: state.stepsFinished + Number(own.outcome === undefined),
    visits: own.visits,
    observations: observationsOf(attempts.slice(-mostObservations)),
    failure: outcome === "passed" ? null : (reason ?? outcome),
    cost: costOf(state, attempts)?.cost ?? null,
    context: Object.fromEntries(retrieving.map((id) => [id, framesOf(state, id).length])),
  };

  return { type: "step_finished", step: step.id, outcome, reason, facts };
}

function observationsOf(attempts: readonly Attempt[]): Facts["observations"] {
  const observations = [];

  for (const { intent, observation, outcome } of attempts) {
    if (observation && outcome)
      observations.push({ attempt: intent.attempt, kind: observation.kind, outcome });
  }

  return observations;
}

export interface Cost {
  readonly cost: Amount;
  readonly currency: string | undefined;
}

/** What the attempts cost together. `undefined` if that is unknown for any, or they differ in currency. */
export function costOf(state: RunState, attempts: readonly Attempt[]): Cost | undefined {
  const amounts: Amount[] = [];
  const currencies = new Set<string>();

  for (const { intent, observation } of attempts) {
    if (observation?.kind === "no_start") continue;

    const call = state.book.call(state.run, intent.attempt);
    const usage = observation?.usage?.basis === "unknown" ? undefined : observation?.usage;
    const cost = call ? call.charge?.cost : usage?.cost;
    if (cost === undefined || cost === null) return undefined;

    amounts.push(cost);
    const currency = (call ?? usage)?.currency;
    if (currency !== undefined) currencies.add(currency);
  }

  return currencies.size > 1 ? undefined : { cost: sum(amounts), currency: [...currencies][0] };
}
