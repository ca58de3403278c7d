// How the events of an attempt change a run's state.
import type { EventOf } from "../events.ts";
import { getFrameKey } from "../frames.ts";
import { toBudgetCall } from "../spending.ts";
import { fallsBack, getAttempt, stepState, type Transitions } from "../state.ts";

export const attemptTransitions = {
  intent(state, intent) {
    const step = stepState(state, intent.step);
    const key = intent.item?.key ?? "";
    const last = step.latest.get(key);
    const inRound = last && last.intent.seq > step.roundAt ? last : undefined;
    const failed =
      inRound?.outcome !== "moved" && !wasCutShort(inRound?.observation) && !(inRound && fallsBack(inRound));

    const attempt = {
      intent,
      number: last?.intent.visit === intent.visit ? last.number + 1 : 1,
      failures: inRound ? inRound.failures + Number(failed) : 0,
      moves: inRound ? inRound.moves + Number(inRound.outcome === "moved") : 0,
      observation: undefined,
      outcome: undefined,
      resolution: undefined,
    };
    state.attempts.push(attempt);
    state.unsettled.add(attempt);
    step.latest.set(key, attempt);
    step.attempts.push(attempt);
    step.actedAt = intent.seq;

    const call = toBudgetCall(state.run, intent);
    if (call) state.spendLedger.reserve(call, intent.at);

    const granting = intent.receipt.grant && state.decisions.get(intent.receipt.grant.gate);
    if (granting) {
      granting.used = true;
      state.refreshes.clear();
    }
  },

  observation(state, event) {
    const attempt = getAttempt(state, event.attempt);
    attempt.observation = event;
    if (event.kind !== "complete" || !event.frames) return;

    const { step: id, item } = attempt.intent;
    const step = stepState(state, id);
    step.held = (step.held ?? new Map()).set(item?.key ?? "", event.frames);
    for (const frame of event.frames) state.labels.set(getFrameKey(id, frame), frame.cite);
  },

  settlement(state, event) {
    const attempt = getAttempt(state, event.attempt);
    attempt.outcome = event.outcome;
    state.unsettled.delete(attempt);
    if (event.charge) state.spendLedger.charge(state.run, event.attempt, event.charge, event.at);
    if (event.outcome === "uncertain") state.uncertain.add(attempt);
    stepState(state, attempt.intent.step).actedAt = event.seq;
  },

  resolution(state, event) {
    const attempt = getAttempt(state, event.attempt);
    attempt.resolution = event;
    state.uncertain.delete(attempt);

    if (state.status === "uncertain" && state.uncertain.size === 0) {
      state.status = "waiting";
      state.stop = undefined;
    }
  },

  effect_refused(state, event) {
    state.refusal ??= event.refusal;
  },
} satisfies Partial<Transitions>;

function wasCutShort(observation: EventOf<"observation"> | undefined): boolean {
  return (
    observation?.kind === "incomplete" && (observation.cause === "crash" || observation.cause === "interrupt")
  );
}
