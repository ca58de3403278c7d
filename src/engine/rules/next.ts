import { listed } from "../../core/words.ts";
import { holds } from "../../gates/evaluate.ts";
import { objectionAt } from "../../journal/decisions.ts";
import type { StepOutcome, Waiting } from "../../journal/events.ts";
import { stepFinished } from "../../journal/facts.ts";
import { reasonOf } from "../../journal/outcome.ts";
import { type Attempt, type RunState, stepState } from "../../journal/state.ts";
import type { GateStep, Step } from "../../workflow/plan.ts";
import {
  familyOf,
  grantorsOf,
  isGate,
  spendGatesOf,
  stepOf,
  withUpstream,
} from "../../workflow/structure.ts";
import { type Command, record, waitFor } from "./command.ts";
import { explainGates, sentenceOf } from "./explain.ts";
import { grantFor, refusalOf } from "./permission.ts";
import { gatesToRefresh, refresh, refreshAfterSuccess } from "./refresh.ts";
import { advance, enter, follow, targetOf } from "./route.ts";
import { rootsOf, type Standings, standingOf } from "./standings.ts";
import { turnOf } from "./turn.ts";

/** The run's next command. It asks to `look` first whenever the answer rests on digests. */
export function next(state: RunState, standings?: Standings): Command {
  if (state.unsettled.size > 0) return { kind: "recover", attempts: [...state.unsettled] };

  if (state.status === "succeeded" && state.resumed && state.uncertain.size + state.starved.size === 0) {
    return standings ? refreshAfterSuccess(state, standings) : { kind: "look", gates: state.plan.gates };
  }
  if (state.status !== "running") return { kind: "halt" };
  if (state.uncertain.size > 0)
    return record({ type: "run_stopped", status: "uncertain", ...doubtOf(state) });
  if (state.starved.size > 0) return record({ type: "run_stopped", status: "waiting", ...hungerOf(state) });

  if (state.stepsDone) {
    const succeed = (): Command => record({ type: "run_stopped", status: "succeeded" });
    return afterRefresh(state, standings, undefined, [], succeed);
  }
  if (state.cursor === undefined) return advance(state, undefined);

  const step = stepOf(state.plan, state.cursor);

  return stepState(state, step.id).open ? atStep(state, standings, step) : afterStep(state, step);
}

/** What is in doubt, for a run whose attempts are uncertain or were left open by a dead writer. */
export function doubtOf(state: RunState, attempts: readonly Attempt[] = [...state.uncertain]): Doubt {
  const byStep = new Map(attempts.map((attempt) => [attempt.intent.step, attempt]));
  const reasons = Array.from(byStep, ([id, attempt]) => {
    const reason = reasonOf(stepOf(state.plan, id), attempt) ?? "proviso stopped while it ran";
    return `${id} may or may not have had its effect: ${reason}`;
  });

  return {
    reason: reasons.join("; "),
    waiting: Array.from(byStep, ([step, { intent }]) => ({ step, visit: intent.visit, for: "resolution" })),
  };
}

/** What the steps that a budget refused wait for. */
export function hungerOf(state: RunState): Doubt {
  const starved = [...state.starved.values()];
  const waiting = starved.map(({ step, gate, budget, code }): Waiting => {
    const { visits: visit } = stepState(state, gate ?? step);
    return gate === undefined
      ? { step, visit, for: "budget", budget, code }
      : { step: gate, visit, for: "decision" };
  });

  return {
    reason: listed(
      starved.map(({ step, reason, code }) => `${step} ${reason} (${code})`),
      2,
    ),
    waiting: [...new Map(waiting.map((entry) => [entry.step, entry])).values()],
  };
}

export interface Doubt {
  readonly reason: string;
  readonly waiting: readonly Waiting[];
}

function afterStep(state: RunState, step: Step): Command {
  const { outcome = "failed", reason, reply, visits } = stepState(state, step.id);
  if (step.callback && reply === "return") return enter(state, step);
  if (step.callback && reply === undefined) {
    const waiting = [{ step: step.id, visit: visits, for: "callback" } as const];
    return record({
      type: "run_stopped",
      status: "waiting",
      reason: `${step.id} ${outcome}, and waits for an answer`,
      waiting,
    });
  }

  const goesOn = outcome === "passed" || step.gate?.enforcement === "advisory";
  if (goesOn && targetOf(state, step, outcome) === undefined) return advance(state, step);

  const verb = outcome === "passed" || outcome === "failed" ? outcome : `was ${outcome}`;
  const objected = outcome === "rejected" || outcome === "changes_requested";
  const story = objected ? `was ${reason}` : [verb, reason].filter(Boolean).join(": ");

  return follow(state, step, outcome, `${step.id} ${story}`);
}

function atStep(state: RunState, standings: Standings | undefined, step: Step): Command {
  const objection = objectionAt(state, step.id);
  const heeded =
    objection && !objection.fired && (objection.kind === "rejected" || step.on.changes_requested);
  if (heeded) return finish(state, step, objection.kind, objection.reason);

  if (isGate(step) && (!step.action || objection)) {
    return afterRefresh(state, standings, step, [step], (now) => atDecision(state, now, step));
  }

  const perform: Command = { kind: "perform", step };
  // A round that has begun to give results is finished first: its effects may have changed any subject.
  const underWay = state.resumed && hasResults(state, step);
  const effects = familyOf(step).filter((member) => isEffectDue(state, member));

  const spendGates = familyOf(step).flatMap((member) =>
    stepState(state, member.id).open ? spendGatesOf(state.plan, member) : [],
  );
  const granted = standings && spendGates.every(({ id }) => standings.get(id)?.state === "satisfied");
  if (underWay && effects.length === 0 && granted) return perform;

  if (effects.length > 0 || spendGates.length > 0) {
    const grantors = [
      ...effects.flatMap(({ requires = "" }) => grantorsOf(state.plan, requires)),
      ...spendGates,
    ];
    const needed = isGate(step) ? [step, ...grantors] : grantors;
    return afterRefresh(
      state,
      standings,
      step,
      needed,
      (now) => atEffect(state, now, step, effects) ?? perform,
    );
  }

  return state.resumed && !underWay ? afterRefresh(state, standings, step, [], () => perform) : perform;
}

function afterRefresh(
  state: RunState,
  standings: Standings | undefined,
  at: Step | undefined,
  needed: readonly GateStep[],
  then: (standings: Standings) => Command,
): Command {
  const gates = gatesToRefresh(state, at, needed);
  if (!standings) return { kind: "look", gates: [...withUpstream(state.plan, [...gates, ...needed])] };

  const onlyResumed = at !== undefined && needed.length === 0;

  return refresh(state, standings, gates, { at, onlyResumed }) ?? then(standings);
}

function atDecision(state: RunState, standings: Standings, step: GateStep): Command {
  const { state: gateState, alone } = standingOf(standings, step.id);
  if (holds(gateState)) return finish(state, step, "passed");

  const reason = sentenceOf(explainGates(state, standings, [step.id]));
  const decision = state.decisions.get(step.id);
  const decidedHere = decision && decision.event.seq > stepState(state, step.id).enteredAt;
  if (alone === "stale" && step.on.stale !== undefined && decidedHere)
    return follow(state, step, "stale", reason);

  return waitAtRoots(state, standings, [step.id], reason);
}

/** What stands in the way of a step's effects, if anything does. */
function atEffect(
  state: RunState,
  standings: Standings,
  step: Step,
  effects: readonly Step[],
): Command | undefined {
  if (step.gate && holds(standingOf(standings, step.id).alone)) return undefined;

  for (const effect of effects) {
    const operation = effect.requires ?? "";
    if (grantFor(state, standings, effect, operation)) continue;

    const reason = refusalOf(state, standings, effect, operation);
    const people = grantorsOf(state.plan, operation).flatMap(({ id, action }) => (action ? [] : [id]));

    return people.length > 0
      ? waitAtRoots(state, standings, people, reason)
      : finish(state, step, "failed", reason);
  }

  return undefined;
}

function waitAtRoots(
  state: RunState,
  standings: Standings,
  gates: readonly string[],
  reason: string,
): Command {
  const roots = rootsOf(standings, gates).map(({ step }) => step.id);

  return waitFor(state, roots, reason);
}

/** Whether the step still has an attempt to make that needs an operation. */
function isEffectDue(state: RunState, step: Step): boolean {
  if (step.requires === undefined || step.action?.kind === "parallel") return false;

  const { open, items, latest } = stepState(state, step.id);
  const keys = step.each ? items : [""];

  return open && (!keys || latest.size === 0 || keys.some((key) => turnOf(state, step, key) === "attempt"));
}

function hasResults(state: RunState, step: Step): boolean {
  return familyOf(step).some((member) => {
    const { latest, roundAt } = stepState(state, member.id);

    return [...latest].some(
      ([key, last]) => last.intent.seq > roundAt && turnOf(state, member, key) !== "attempt",
    );
  });
}

function finish(state: RunState, step: Step, outcome: StepOutcome, reason?: string): Command {
  return record(stepFinished(state, step, outcome, reason));
}
