import type { RunStatus, StepStatus, Waiting } from "../../journal/events.ts";
import { type Attempt, type RunState, stepState } from "../../journal/state.ts";
import type { Step } from "../../workflow/plan.ts";
import { familyOf, stepOf } from "../../workflow/structure.ts";
import { doubtOf, hungerOf } from "./next.ts";

/** Where a run stands, for someone who looks at it. */
export interface Position {
  readonly status: RunStatus;
  readonly reason: string | null;
  readonly waiting: readonly Waiting[];
}

/** The attempts that may or may not have had their effect. With no writer, an open one is among them. */
export function attemptsInDoubt(state: RunState, driven: boolean): readonly Attempt[] {
  if (state.status === "cancelled") return [];

  const abandoned = driven ? [] : [...state.unsettled];

  return [
    ...state.uncertain,
    ...abandoned.filter(({ intent }) => !stepOf(state.plan, intent.step).idempotent),
  ];
}

/** `driven`: a live process is the run's writer. */
export function positionOf(state: RunState, driven: boolean): Position {
  const { status, stop } = state;
  const inDoubt = attemptsInDoubt(state, driven);

  if (inDoubt.length > 0 && !(driven && status === "running")) {
    return { status: status === "succeeded" ? status : "uncertain", ...doubtOf(state, inDoubt) };
  }
  if (status === "succeeded" && state.starved.size > 0) return { status, ...hungerOf(state) };

  const answered = stop?.waiting?.find((entry) => entry.for === "callback");
  const reply = answered && stepState(state, answered.step).reply;
  if (reply) return { status, reason: `${answered.step} was answered: ${reply}`, waiting: [answered] };
  if (stop) return { status, reason: stop.reason ?? null, waiting: stop.waiting ?? [] };
  if (status === "cancelled")
    return { status, reason: "it was cancelled, and authorizes nothing", waiting: [] };
  if (status === "waiting") return { status, reason: "what was uncertain has been resolved", waiting: [] };

  return { status, reason: driven ? null : "the process that drove it has gone", waiting: [] };
}

export function statusOfStep(state: RunState, position: Position, step: Step): StepStatus {
  const { open, outcome, visits } = stepState(state, step.id);
  const waits = position.waiting.find((entry) => familyOf(step).some(({ id }) => id === entry.step));

  if (waits?.for === "resolution") return "uncertain";
  if (!open || position.status === "succeeded") {
    if (waits && !step.action && waits.for !== "callback") return "waiting";
    return visits === 0 ? "pending" : (outcome ?? "pending");
  }

  return position.status === "uncertain" ? "waiting" : position.status;
}
