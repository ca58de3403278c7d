// How the events of a step change a run's state.
import { getStep, listWithDescendants } from "../../workflow/structure.ts";
import type { JumpOrigin, StepFinished } from "../events.ts";
import {
  allowRerun,
  beginRerun,
  forgetStepsFrom,
  resolveOutdated,
  trackFiles,
  trackFinishedStep,
  trackOutputReaders,
} from "../plain-steps.ts";
import { type RunState, stepState, type Transitions } from "../state.ts";
import { closeRound, forgetMetConditions, openRound } from "./rounds.ts";

export const stepTransitions = {
  step_entered(state, event) {
    leave(state, event.from);
    state.cursor = event.step;
    state.stepsDone = false;
    state.restartAt = undefined;
    forgetMetConditions(state);
    if (event.from || event.visit > 1) forgetStepsFrom(state, getStep(state.plan, event.step).position);

    for (const { id } of listWithDescendants(getStep(state.plan, event.step))) {
      const step = stepState(state, id);
      step.visits += 1;
      step.enteredAt = event.seq;
      step.feedback = event.feedback ?? "";
      step.spentAt = step.actedAt;
      step.attempts = [];
      step.askedAt = undefined;
      if (!getStep(state.plan, id).gate) step.held = undefined;
    }
    openRound(state, event.step, event.seq);
  },

  step_reopened(state, event) {
    forgetMetConditions(state);
    if (event.cause !== "moved") trackOutputReaders(state, getStep(state.plan, event.step));
    if (event.cause === "renew") stepState(state, event.step).renewedAt = event.seq;
    if (event.cause === "refresh" || event.cause === "outdated") {
      state.refreshes.set(event.step, (state.refreshes.get(event.step) ?? 0) + 1);
    }
    if (event.cause === "outdated") beginRerun(state, getStep(state.plan, event.step), event.seq);
    openRound(state, event.step, event.seq);
  },

  items_listed(state, event) {
    stepState(state, event.step).items = event.items;
  },

  condition_met(state, event) {
    const step = stepState(state, event.step);
    if (step.skip) allowRerun(state, event.step);
    step.skip = undefined;
    step.isConditionMet = true;
  },

  step_finished(state, event) {
    const step = stepState(state, event.step);
    state.stepsFinished += Number(step.outcome === undefined);
    step.open = false;
    step.outcome = event.outcome;
    step.reason = event.reason;
    step.facts = event.facts;
    if (event.step === state.cursor) state.resumed = false;
    if (event.outcome === "skipped") markSkipped(state, event);
    trackFinishedStep(state, event);
  },

  steps_done(state, event) {
    leave(state, event.from);
    state.cursor = undefined;
    state.stepsDone = true;
  },

  answer(state, event) {
    stepState(state, event.step).reply = event.answer;
  },

  files_changed: trackFiles,

  step_ran(state, { step, files }) {
    stepState(state, step).ranOn = files;
  },

  step_overwritten(state, { step, run, order }) {
    const plainStep = state.plainSteps.get(step);
    if (plainStep) plainStep.overwrittenBy = run;
    stepState(state, step).overwrittenAt = order;
  },

  outdated_resolved: resolveOutdated,
} satisfies Partial<Transitions>;

function markSkipped(state: RunState, { step: id, reason, base }: StepFinished): void {
  for (const member of listWithDescendants(getStep(state.plan, id))) {
    const step = stepState(state, member.id);
    step.open = false;
    step.outcome = "skipped";
    step.reason = reason;
    step.skip = { base };
  }
}

function leave(state: RunState, from: JumpOrigin | undefined): void {
  if (state.cursor !== undefined) closeRound(state, state.cursor);
  if (from) state.decisions.get(from.step)?.fired.add(from.on);
  state.refreshes.clear();
}
