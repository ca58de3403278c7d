// The entry point of the rules: given a run's state and its evaluated gates, decides what the engine does
// next. Everything in this folder is pure. It reads no file, store or clock.
import { stepState } from "../journal/state.ts";
import { stepOf } from "../workflow/structure.ts";
import { atStep } from "./at-step.ts";
import { carryDecisions } from "./carry.ts";
import { type Command, record } from "./command.ts";
import type { Records } from "./records.ts";
import { afterRefresh, refreshAfterSuccess } from "./refresh.ts";
import { advance, afterStep } from "./route.ts";
import type { Standings } from "./standings.ts";
import { doubtOf, hungerOf, stopForRefusal } from "./stops.ts";

/** The run's next command. If that depends on gates and none are given, it is an `evaluate` command. */
export function next(records: Records, standings?: Standings): Command {
  const { state } = records;
  if (state.unsettled.size > 0) return { kind: "recover", attempts: [...state.unsettled] };

  if (state.status === "succeeded" && state.resumed && state.uncertain.size + state.starved.size === 0) {
    if (!standings) return { kind: "look", gates: state.plan.gates };

    return carryDecisions(state, standings) ?? refreshAfterSuccess(state, standings);
  }
  if (state.status !== "running") return { kind: "halt" };
  if (state.uncertain.size > 0)
    return record({ type: "run_stopped", status: "uncertain", ...doubtOf(state) });
  if (state.refusal) return stopForRefusal(state, state.refusal);
  if (state.starved.size > 0) return record({ type: "run_stopped", status: "waiting", ...hungerOf(state) });

  if (state.stepsDone) {
    const succeed = (): Command => record({ type: "run_stopped", status: "succeeded" });
    return afterRefresh(state, standings, undefined, { needed: [] }, succeed);
  }
  if (state.cursor === undefined) return advance(state, undefined);

  const step = stepOf(state.plan, state.cursor);

  return stepState(state, step.id).open ? atStep(records, standings, step) : afterStep(state, step);
}
