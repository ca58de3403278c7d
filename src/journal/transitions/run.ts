// How starting, stopping, resuming and cancelling change a run's state.
import { getStep, listWithDescendants } from "../../workflow/structure.ts";
import type { EventOf } from "../events.ts";
import { type RunState, staysInDoubt, stepState, type Transitions } from "../state.ts";
import { closeRound, openRound } from "./rounds.ts";

export const runTransitions = {
  run_started() {
    throw new TypeError("A run starts once");
  },

  run_resumed(state, event) {
    for (const id of state.refreshes.keys()) closeRound(state, id);
    for (const step of state.steps.values()) step.open &&= step.renewedAt !== step.roundAt;
    state.refreshes.clear();
    state.budgetRefusals.clear();
    state.refusal = undefined;
    state.choices = { ...state.choices, ...event.choices };
    state.resumed = true;
    if (isOver(state)) return;

    if (event.retry !== undefined && state.cursor !== undefined) {
      for (const { id } of listWithDescendants(getStep(state.plan, state.cursor))) {
        stepState(state, id).retry = { seq: event.seq, order: event.retry };
      }
    }
    if (state.status === "failed" && state.cursor !== undefined) {
      const at = stepState(state, state.cursor);
      if (at.open || at.outcome !== "passed") openRound(state, state.cursor, event.seq);
    }
    state.status = "running";
    state.stop = undefined;
  },

  run_stopped(state, event) {
    if (isOver(state)) return;
    state.status = event.status;
    state.stop = withCause(event);
    state.resumed = false;
  },

  run_cancelled(state, event) {
    state.status = "cancelled";
    state.stop = undefined;
    state.cancel = event;
    for (const attempt of state.uncertain) if (!staysInDoubt(state, attempt)) state.uncertain.delete(attempt);
  },
} satisfies Partial<Transitions>;

/**
 * Migrates a stop from format 1, which stored no `cause` and marked an interrupt only by this fixed reason.
 */
function withCause(stop: EventOf<"run_stopped">): EventOf<"run_stopped"> {
  return stop.reason === "it was interrupted" ? { ...stop, cause: "interrupt" } : stop;
}

function isOver(state: RunState): boolean {
  return state.status === "succeeded" || state.status === "cancelled";
}
