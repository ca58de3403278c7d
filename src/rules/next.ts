// The entry point of the rules: given a run's state and its evaluated gates, decides what the engine does
// next. Everything in this folder is pure. It reads no file, store or clock.
import { stepState } from "../journal/state.ts";
import { getStep } from "../workflow/structure.ts";
import { decideAtStep } from "./at-step.ts";
import { carryDecisions } from "./carry-decisions.ts";
import { type EngineCommand, record } from "./command.ts";
import type { Records } from "./records.ts";
import { refreshAfterSuccess, refreshThen } from "./refresh.ts";
import { advance, decideAfterStep } from "./route.ts";
import type { GateEvaluations } from "./standings.ts";
import { describeBudgetWait, describeUncertainWait, stopForRefusal } from "./stop-reasons.ts";

/** The run's next command. If that depends on gates and none are given, it is an `evaluate` command. */
export function next(records: Records, evaluations?: GateEvaluations): EngineCommand {
  const { state } = records;
  if (state.unsettled.size > 0) return { kind: "recover", attempts: [...state.unsettled] };

  if (
    state.status === "succeeded" &&
    state.resumed &&
    state.uncertain.size + state.budgetRefusals.size === 0
  ) {
    if (!evaluations) return { kind: "evaluate", gates: state.plan.gates };

    return carryDecisions(state, evaluations) ?? refreshAfterSuccess(state, evaluations);
  }
  if (state.status !== "running") return { kind: "halt" };
  if (state.uncertain.size > 0)
    return record({ type: "run_stopped", status: "uncertain", ...describeUncertainWait(state) });
  if (state.refusal) return stopForRefusal(state, state.refusal);
  if (state.budgetRefusals.size > 0)
    return record({ type: "run_stopped", status: "waiting", ...describeBudgetWait(state) });

  if (state.stepsDone) {
    const succeed = (): EngineCommand => record({ type: "run_stopped", status: "succeeded" });
    return refreshThen(state, evaluations, undefined, { needed: [] }, succeed);
  }
  if (state.cursor === undefined) return advance(state, undefined);

  const step = getStep(state.plan, state.cursor);

  return stepState(state, step.id).open
    ? decideAtStep(records, evaluations, step)
    : decideAfterStep(state, step);
}
