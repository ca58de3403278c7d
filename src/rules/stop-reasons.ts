// Says why a run stops and what it waits for: an uncertain attempt, a budget, or a refused effect.
import { formatList } from "../core/words.ts";
import type { EffectRefusal, Waiting } from "../journal/events.ts";
import { explainAttempt } from "../journal/outcome.ts";
import { type Attempt, type RunState, stepState } from "../journal/state.ts";
import type { GateStep, Step } from "../workflow/plan.ts";
import { getStep, listGrantingGates } from "../workflow/structure.ts";
import { type EngineCommand, record } from "./command.ts";
import { describeEffectRefusal } from "./explain-refusal.ts";

export interface WaitDetails {
  readonly reason: string;
  readonly waiting: readonly Waiting[];
}

/** Describes attempts that are uncertain, or that a dead writer left open. */
export function describeUncertainWait(
  state: RunState,
  attempts: readonly Attempt[] = [...state.uncertain],
): WaitDetails {
  const byStep = new Map(attempts.map((attempt) => [attempt.intent.step, attempt]));
  const reasons = Array.from(byStep, ([id, attempt]) => {
    const step = getStep(state.plan, id);
    const reason = explainAttempt(step, attempt) ?? "proviso stopped while it ran";
    if (attempt.observation?.edited) return `${id} is uncertain: ${reason}`;

    const probe =
      step.probe === undefined
        ? ""
        : ". Its probe must exit 0 if it happened, or 75 if it did not. An exit of 0 counts only while the approved files are unchanged";
    return `${id} may or may not have had its effect: ${reason}${probe}`;
  });

  return {
    reason: reasons.join("; "),
    waiting: Array.from(byStep, ([step, { intent }]) => ({ step, visit: intent.visit, for: "resolution" })),
  };
}

/** Describes the steps that a budget refused. */
export function describeBudgetWait(state: RunState): WaitDetails {
  const refusals = [...state.budgetRefusals.values()];
  const waiting = refusals.map(({ step, gate, budget, code }): Waiting => {
    const { visits: visit } = stepState(state, gate ?? step);
    return gate === undefined
      ? { step, visit, for: "budget", budget, code }
      : { step: gate, visit, for: "decision" };
  });

  return {
    reason: formatList(
      refusals.map(({ step, reason, code }) => `${step} ${reason} (${code})`),
      2,
    ),
    waiting: [...new Map(waiting.map((entry) => [entry.step, entry])).values()],
  };
}

/** Stops the run for a refused effect. The step made no attempt, so no `on` is followed. */
export function stopForRefusal(state: RunState, refusal: EffectRefusal): EngineCommand {
  const stop = { type: "run_stopped", reason: describeEffectRefusal(state, refusal), refusal } as const;
  if (refusal.kind === "in_doubt") return record({ ...stop, status: "uncertain" });

  const gates =
    refusal.kind === "overtaken" ? listHumanGrantors(state, getStep(state.plan, refusal.step)) : [];
  const waiting = gates.map(
    ({ id }): Waiting => ({ step: id, visit: stepState(state, id).visits, for: "decision" }),
  );

  return record(waiting.length > 0 ? { ...stop, status: "waiting", waiting } : { ...stop, status: "failed" });
}

export function listHumanGrantors(state: RunState, { requires = "" }: Step): readonly GateStep[] {
  return listGrantingGates(state.plan, requires).filter(({ action }) => !action);
}
