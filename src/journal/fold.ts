import { Book } from "../budgets/book.ts";
import { compile } from "../workflow/compile.ts";
import type { Plan } from "../workflow/plan.ts";
import { familyOf, stepOf } from "../workflow/structure.ts";
import {
  beginRerun,
  forgetStepsFrom,
  resolveOutdated,
  trackFiles,
  trackFinishedStep,
  trackOutputReaders,
} from "./basis.ts";
import { type StoredJournal, walkSoundChain } from "./chain.ts";
import { carriedDecision, isRefusal, setOwnDecision } from "./decisions.ts";
import type { EventOf, Origin, RunEvent } from "./events.ts";
import { keyOfFrame } from "./frames.ts";
import { countDecision } from "./quorum.ts";
import { callOf } from "./spending.ts";
import {
  attemptOf,
  fallsBack,
  type RunState,
  type StandingDecision,
  type StepState,
  staysInDoubt,
  stepState,
} from "./state.ts";

/** Verifies the chain and replays it. `undefined` if there is no such run. */
export function foldRun(run: string, stored: StoredJournal, plan?: Plan): RunState | undefined {
  let state: RunState | undefined;

  walkSoundChain(run, stored, (event) => {
    if (state) apply(state, event as RunEvent);
    else state = startOf(event as RunEvent, plan);
  });

  return state;
}

/** `known` spares compiling a plan that the caller already holds. */
export function startOf(started: RunEvent, known?: Plan): RunState {
  if (started.type !== "run_started") throw new TypeError("A run's journal begins with its start");

  const plan = known?.digest === started.plan ? known : compile(started.pinned);
  if (plan.digest !== started.plan) throw new TypeError("The pinned plan does not match its digest");

  return {
    run: started.journal,
    plan,
    started,
    status: "running",
    stop: undefined,
    cancel: undefined,
    cursor: undefined,
    stepsDone: false,
    resumed: false,
    steps: new Map(Array.from(plan.byId.keys(), (id) => [id, unvisited()])),
    attempts: [],
    unsettled: new Set(),
    uncertain: new Set(),
    decisions: new Map(),
    ownDecisions: new Map(),
    passes: new Map(),
    tallies: new Map(),
    stepsFinished: 0,
    choices: started.choices ?? {},
    book: new Book(),
    limits: new Map(),
    starved: new Map(),
    labels: new Map(),
    refusal: undefined,
    refreshes: new Map(),
    files: undefined,
    bases: new Map(),
  };
}

export function apply(state: RunState, event: RunEvent): void {
  (transitions[event.type] as (state: RunState, event: RunEvent) => void)(state, event);
}

const transitions: { readonly [T in RunEvent["type"]]: (state: RunState, event: EventOf<T>) => void } = {
  run_started() {
    throw new TypeError("A run starts once");
  },

  run_resumed(state, event) {
    for (const id of state.refreshes.keys()) closeRound(state, id);
    for (const step of state.steps.values()) step.open &&= step.renewedAt !== step.roundAt;
    state.refreshes.clear();
    state.starved.clear();
    state.refusal = undefined;
    state.choices = { ...state.choices, ...event.choices };
    state.resumed = true;
    if (isOver(state)) return;

    if (event.retry !== undefined && state.cursor !== undefined) {
      for (const { id } of familyOf(stepOf(state.plan, state.cursor))) {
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

  step_entered(state, event) {
    leave(state, event.from);
    state.cursor = event.step;
    state.stepsDone = false;
    if (event.from || event.visit > 1) forgetStepsFrom(state, stepOf(state.plan, event.step).position);

    for (const { id } of familyOf(stepOf(state.plan, event.step))) {
      const step = stepState(state, id);
      step.visits += 1;
      step.enteredAt = event.seq;
      step.feedback = event.feedback ?? "";
      step.spentAt = step.actedAt;
      step.attempts = [];
      if (!stepOf(state.plan, id).gate) step.held = undefined;
    }
    openRound(state, event.step, event.seq);
  },

  step_reopened(state, event) {
    if (event.cause === "renew") stepState(state, event.step).renewedAt = event.seq;
    if (event.cause === "refresh" || event.cause === "outdated") {
      state.refreshes.set(event.step, (state.refreshes.get(event.step) ?? 0) + 1);
      trackOutputReaders(state, stepOf(state.plan, event.step));
    }
    if (event.cause === "outdated") beginRerun(state, stepOf(state.plan, event.step), event.seq);
    openRound(state, event.step, event.seq);
  },

  items_listed(state, event) {
    stepState(state, event.step).items = event.items;
  },

  step_finished(state, event) {
    const step = stepState(state, event.step);
    state.stepsFinished += Number(step.outcome === undefined);
    step.open = false;
    step.outcome = event.outcome;
    step.reason = event.reason;
    step.facts = event.facts;
    if (event.step === state.cursor) state.resumed = false;
    trackFinishedStep(state, event);
  },

  files_changed: trackFiles,

  step_ran(state, { step, files }) {
    stepState(state, step).ranOn = files;
  },

  step_overwritten(state, { step, run, order }) {
    const basis = state.bases.get(step);
    if (basis) basis.overwrittenBy = run;
    stepState(state, step).overwrittenAt = order;
  },

  outdated_resolved: resolveOutdated,

  effect_refused(state, event) {
    state.refusal ??= event.refusal;
  },

  steps_done(state, event) {
    leave(state, event.from);
    state.cursor = undefined;
    state.stepsDone = true;
  },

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

    const call = callOf(state.run, intent);
    if (call) state.book.reserve(call, intent.at);

    const granting = intent.receipt.grant && state.decisions.get(intent.receipt.grant.gate);
    if (granting) {
      granting.used = true;
      state.refreshes.clear();
    }
  },

  observation(state, event) {
    const attempt = attemptOf(state, event.attempt);
    attempt.observation = event;
    if (event.kind !== "complete" || !event.frames) return;

    const { step: id, item } = attempt.intent;
    const step = stepState(state, id);
    step.held = (step.held ?? new Map()).set(item?.key ?? "", event.frames);
    for (const frame of event.frames) state.labels.set(keyOfFrame(id, frame), frame.cite);
  },

  settlement(state, event) {
    const attempt = attemptOf(state, event.attempt);
    attempt.outcome = event.outcome;
    state.unsettled.delete(attempt);
    if (event.charge) state.book.charge(state.run, event.attempt, event.charge, event.at);
    if (event.outcome === "uncertain") state.uncertain.add(attempt);
    stepState(state, attempt.intent.step).actedAt = event.seq;
  },

  resolution(state, event) {
    const attempt = attemptOf(state, event.attempt);
    attempt.resolution = event;
    state.uncertain.delete(attempt);

    if (state.status === "uncertain" && state.uncertain.size === 0) {
      state.status = "waiting";
      state.stop = undefined;
    }
  },

  budget_refused(state, event) {
    state.starved.set(event.step, event);
  },

  budget_set(state, { budget, change }) {
    state.limits.set(budget, { ...state.limits.get(budget), ...change });
  },

  cost_settled(state, event) {
    state.book.charge(state.run, event.attempt, event.charge, event.at);
  },

  answer(state, event) {
    stepState(state, event.step).reply = event.answer;
  },

  decision(state, event) {
    const approvers = stepOf(state.plan, event.gate).gate?.approvers;
    if (approvers) return countDecision(state, approvers, event);

    const { gate, decision, check, digest } = event;
    const standing: StandingDecision = {
      event,
      base: findBase(state, event),
      signatures: [],
      fired: new Set(),
      used: false,
    };
    setOwnDecision(state, gate, standing);

    if (isRefusal(decision)) state.passes.delete(gate);
    else if (check) state.passes.set(gate, (state.passes.get(gate) ?? new Map()).set(digest, standing));
  },

  decision_carried(state, event) {
    // Nobody signed this event, so at a gate with approvers it can only ever say no.
    if (stepOf(state.plan, event.gate).gate?.approvers && !isRefusal(event.decision)) {
      throw new TypeError("A signed approval stays with its run");
    }

    state.decisions.set(event.gate, carriedDecision(event, findBase(state, event)));
    if (isRefusal(event.decision)) state.passes.delete(event.gate);
  },

  decision_restored(state, { gate }) {
    setOwnDecision(state, gate, state.ownDecisions.get(gate));
  },
};

function findBase(state: RunState, event: { gate: string; base?: number }): StandingDecision | undefined {
  const base = event.base === undefined ? undefined : state.decisions.get(event.gate);
  if (base?.event.seq !== event.base) throw new TypeError("A decision builds on its gate's last one");

  return base;
}

function unvisited(): StepState {
  return {
    visits: 0,
    enteredAt: 0,
    feedback: "",
    roundAt: 0,
    open: false,
    outcome: undefined,
    reason: undefined,
    facts: undefined,
    items: undefined,
    latest: new Map(),
    attempts: [],
    reply: undefined,
    held: undefined,
    renewedAt: 0,
    voidedAt: 0,
    ranOn: undefined,
    overwrittenAt: 0,
    retry: undefined,
    actedAt: 0,
    spentAt: 0,
  };
}

/** Format 1 stored no `cause`, so there an interrupt is known only by its words. */
function withCause(stop: EventOf<"run_stopped">): EventOf<"run_stopped"> {
  return stop.reason === "it was interrupted" ? { ...stop, cause: "interrupt" } : stop;
}

function isOver(state: RunState): boolean {
  return state.status === "succeeded" || state.status === "cancelled";
}

function wasCutShort(observation: EventOf<"observation"> | undefined): boolean {
  return (
    observation?.kind === "incomplete" && (observation.cause === "crash" || observation.cause === "interrupt")
  );
}

function leave(state: RunState, from: Origin | undefined): void {
  if (state.cursor !== undefined) closeRound(state, state.cursor);
  if (from) state.decisions.get(from.step)?.fired.add(from.on);
  state.refreshes.clear();
}

function openRound(state: RunState, id: string, seq: number): void {
  for (const member of familyOf(stepOf(state.plan, id))) {
    const step = stepState(state, member.id);
    step.open = true;
    step.roundAt = seq;
    step.reply = undefined;
  }
}

function closeRound(state: RunState, id: string): void {
  for (const member of familyOf(stepOf(state.plan, id))) stepState(state, member.id).open = false;
}
