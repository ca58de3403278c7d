// Derives the status of a run and of its steps, as `proviso status` shows them.

import type { RunStatus, StepStatus, Waiting } from "../journal/events.ts";
import { type Attempt, type RunState, staysInDoubt, stepState } from "../journal/state.ts";
import type { Step } from "../workflow/plan.ts";
import { getStep, listWithDescendants } from "../workflow/structure.ts";
import { explainGates, joinClauses } from "./explain.ts";
import { type GateEvaluations, getEvaluation } from "./gate-evaluations.ts";
import { describeOutdatedWait, listStepsToResolve } from "./outdated.ts";
import { findOutdatedCutoff } from "./refresh.ts";
import { describeBudgetWait, describeUncertainWait } from "./stop-reasons.ts";

/** A run's status, the reason for it, and what the run waits for. */
export interface RunPosition {
  readonly status: RunStatus;
  readonly reason: string | null;
  readonly waiting: readonly Waiting[];
}

/**
 * The attempts that may or may not have had their effect. If no process drives the run, that includes the
 * unsettled ones.
 */
export function listAttemptsInDoubt(state: RunState, driven: boolean): readonly Attempt[] {
  const abandoned = driven ? [] : [...state.unsettled].filter((attempt) => staysInDoubt(state, attempt));

  return [
    ...state.uncertain,
    ...abandoned.filter(({ intent }) => !getStep(state.plan, intent.step).idempotent),
  ];
}

/** `driven` says whether a live process is the run's writer. */
export function computeRunPosition(state: RunState, driven: boolean): RunPosition {
  const { status, stop } = state;
  const inDoubt = listAttemptsInDoubt(state, driven);

  if (inDoubt.length > 0 && !(driven && status === "running")) {
    const isOver = status === "succeeded" || status === "cancelled";
    return { status: isOver ? status : "uncertain", ...describeUncertainWait(state, inDoubt) };
  }
  if (status === "succeeded" && state.budgetRefusals.size > 0)
    return { status, ...describeBudgetWait(state) };

  const outdated = listUnresolved(state);
  if (outdated.length > 0) return { status, ...describeOutdatedWait(state, outdated) };
  if (stop?.waiting?.some((entry) => entry.outdated))
    return { status, reason: "what was out of date has been resolved", waiting: [] };

  const answered = stop?.waiting?.find((entry) => entry.for === "callback");
  const reply = answered && stepState(state, answered.step).reply;
  if (reply) return { status, reason: `${answered.step} was answered: ${reply}`, waiting: [answered] };
  if (stop) return { status, reason: stop.reason ?? null, waiting: stop.waiting ?? [] };
  if (status === "cancelled")
    return { status, reason: "it was cancelled, and authorizes nothing", waiting: [] };
  if (status === "waiting") return { status, reason: "what was uncertain has been resolved", waiting: [] };

  return { status, reason: driven ? null : "the process that drove it has gone", waiting: [] };
}

/** The outdated steps that the run stopped for, or that keep the checks of a succeeded run from running. */
function listUnresolved(state: RunState): readonly Step[] {
  if (state.status === "succeeded")
    return listStepsToResolve(state, findOutdatedCutoff(state, state.plan.gates, undefined));

  const asked = state.stop?.waiting?.filter((entry) => entry.outdated) ?? [];

  return listStepsToResolve(state, Number.POSITIVE_INFINITY).filter(({ id }) =>
    asked.some(({ step }) => step === id),
  );
}

/** Why the run has stopped. For a wait at gates, that is their state now if it differs from what was recorded. */
export function explainStopNow(
  state: RunState,
  { status, reason, waiting }: RunPosition,
  evaluations: GateEvaluations,
): string | null {
  const { stop } = state;
  const gates = waiting.filter((entry) => entry.for === "decision").map(({ step }) => step);
  if (status !== "waiting" || !stop || gates.length === 0 || gates.length < waiting.length) return reason;

  const hasChanged = (id: string): boolean => {
    const { decision, ownState } = getEvaluation(evaluations, id);
    const isDecidedSince = decision !== undefined && decision.event.seq > stop.seq;

    // A gate that holds and is still waited for needs a newer decision, which the recorded reason explains.
    return isDecidedSince || (ownState !== "satisfied" && ownState !== "waived");
  };
  const clauses = explainGates(state, evaluations, gates.filter(hasChanged));

  return clauses.every(({ text }) => reason?.includes(text)) ? reason : joinClauses(clauses);
}

export function computeStepStatus(state: RunState, position: RunPosition, step: Step): StepStatus {
  const { open, outcome, visits } = stepState(state, step.id);
  const waits = position.waiting.find((entry) =>
    listWithDescendants(step).some(({ id }) => id === entry.step),
  );

  if (waits?.for === "resolution") return waits.outdated ? "waiting" : "uncertain";
  if (!open || position.status === "succeeded") {
    if (waits && !step.action && waits.for !== "callback") return "waiting";
    return visits === 0 ? "pending" : (outcome ?? "pending");
  }

  return position.status === "uncertain" ? "waiting" : position.status;
}
