import { listed } from "../core/words.ts";
import { holds } from "../gates/evaluate.ts";
import { findOutdatedSteps } from "../journal/basis.ts";
import { objectionAt } from "../journal/decisions.ts";
import type { EffectRefusal, StepOutcome, Waiting } from "../journal/events.ts";
import { stepFinished } from "../journal/facts.ts";
import { reasonOf } from "../journal/outcome.ts";
import { type Attempt, type RunState, stepState } from "../journal/state.ts";
import type { GateStep, Step } from "../workflow/plan.ts";
import {
  familyOf,
  grantorsOf,
  isGate,
  isRerunnable,
  reliesOnEarlierSteps,
  spendGatesOf,
  stepOf,
  withUpstream,
} from "../workflow/structure.ts";
import { carryAtChecks, carryDecisions } from "./carry.ts";
import { type Command, record, waitFor } from "./command.ts";
import { explainGates, sentenceOf } from "./explain.ts";
import { describeEffectRefusal, explainRefusal } from "./explain-refusal.ts";
import { isEffectRefusal, isGateRefusal, judgePermission, listGatesToJudge } from "./permission.ts";
import type { Records } from "./records.ts";
import { followStale, gatesToRefresh, refresh, refreshAfterSuccess } from "./refresh.ts";
import { advance, enter, follow, targetOf } from "./route.ts";
import { rootsOf, type Standings, standingOf } from "./standings.ts";
import { findTarget } from "./targets.ts";
import { turnOf } from "./turn.ts";

/** The run's next command. It asks to `look` first whenever the answer rests on digests. */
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

/** What is in doubt, for a run whose attempts are uncertain or were left open by a dead writer. */
export function doubtOf(state: RunState, attempts: readonly Attempt[] = [...state.uncertain]): Doubt {
  const byStep = new Map(attempts.map((attempt) => [attempt.intent.step, attempt]));
  const reasons = Array.from(byStep, ([id, attempt]) => {
    const step = stepOf(state.plan, id);
    const reason = reasonOf(step, attempt) ?? "proviso stopped while it ran";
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

function atStep(records: Records, standings: Standings | undefined, step: Step): Command {
  const { state } = records;
  const carried = carryAtChecks(records, step);
  if (carried) return carried;

  const objection = objectionAt(state, step.id);
  const waits = objection?.isCarried && step.gate?.enforcement === "blocking";
  const heeded =
    objection && !objection.fired && !waits && (objection.kind === "rejected" || step.on.changes_requested);

  if (heeded && isGate(step) && !step.action) {
    // The subjects may have changed since, or a person may have decided again in another run.
    const update = standings ? carryDecisions(state, standings) : ({ kind: "look", gates: [step] } as const);
    if (update) return update;
  }
  if (heeded) return finish(state, step, objection.kind, objection.reason);

  if (isGate(step) && (!step.action || objection)) {
    return afterRefresh(state, standings, step, { needed: [step] }, (now) => atDecision(state, now, step));
  }

  return atAction(records, standings, step);
}

function atAction(records: Records, standings: Standings | undefined, step: Step): Command {
  const { state } = records;
  const { plan } = state;
  const perform: Command = { kind: "perform", step };
  // A round that has begun to give results is finished first: its effects may have changed any subject.
  const underWay = state.resumed && hasResults(state, step);
  const isOutdated = reliesOnEarlierSteps(step) && findOutdatedSteps(state, step.position).length > 0;
  const effects = familyOf(step).filter((member) => isEffectDue(state, member));

  const spendGates = familyOf(step).flatMap((member) =>
    stepState(state, member.id).open ? spendGatesOf(plan, member) : [],
  );
  const granted = standings && spendGates.every(({ id }) => standings.get(id)?.state === "satisfied");
  if (underWay && effects.length === 0 && granted && !isOutdated) return perform;

  if (effects.length > 0 || spendGates.length > 0) {
    const operations = effects.map(({ requires = "" }) => requires);
    const grantors = operations.flatMap((operation) => grantorsOf(plan, operation));
    const judged = operations.flatMap((operation) => listGatesToJudge(plan, operation));
    const needed = [
      ...(isGate(step) ? [step] : []),
      ...grantors,
      ...spendGates,
      ...judged.filter(isRerunnable),
    ];

    return afterRefresh(
      state,
      standings,
      step,
      { needed, judged },
      (now) => atEffect(records, now, step, effects) ?? perform,
    );
  }

  return (state.resumed && !underWay) || isOutdated
    ? afterRefresh(state, standings, step, { needed: [] }, () => perform)
    : perform;
}

interface WantedGates {
  /** These are brought up to date, even if the run has not passed them. */
  readonly needed: readonly GateStep[];
  /** These are only looked at. */
  readonly judged?: readonly GateStep[];
}

function afterRefresh(
  state: RunState,
  standings: Standings | undefined,
  at: Step | undefined,
  { needed, judged = [] }: WantedGates,
  then: (standings: Standings) => Command,
): Command {
  const gates = gatesToRefresh(state, at, needed);
  if (!standings)
    return { kind: "look", gates: [...withUpstream(state.plan, [...gates, ...needed, ...judged])] };

  const onlyResumed = at !== undefined && needed.length === 0;

  return (
    carryDecisions(state, standings) ??
    refresh(state, standings, gates, { at, onlyResumed }) ??
    then(standings)
  );
}

function atDecision(state: RunState, standings: Standings, step: GateStep): Command {
  if (holds(standingOf(standings, step.id).state)) return finish(state, step, "passed");

  const reason = sentenceOf(explainGates(state, standings, [step.id]));

  return followStale(state, standings, step) ?? waitAtRoots(state, standings, [step.id], reason);
}

/** What stands in the way of a step's effects, if anything does. */
function atEffect(
  records: Records,
  standings: Standings,
  step: Step,
  effects: readonly Step[],
): Command | undefined {
  const { state } = records;
  if (step.gate && holds(standingOf(standings, step.id).alone)) return undefined;

  for (const effect of effects) {
    const operation = effect.requires ?? "";
    // The items of an `each` are judged one by one, as each is about to start.
    const target = effect.each ? undefined : findTarget(state, effect);
    const permission = judgePermission(records, standings, { operation, step: effect, target });
    // Under a revoked plan, the attempt itself ends the drive with an error.
    if (permission.allowed || permission.reasons.some(({ kind }) => kind === "plan_revoked")) continue;

    const refusal = permission.reasons.find(isEffectRefusal);
    if (refusal) return stopForRefusal(state, refusal);

    const reason = sentenceOf(explainRefusal(state, standings, operation, permission.reasons));
    const gates = permission.reasons.filter(isGateRefusal).map(({ gate }) => gate);
    const asked = gates.filter(
      (id) => !stepOf(state.plan, id).action || !stepOf(state.plan, id).gate?.grants.includes(operation),
    );

    return listHumanGrantors(state, effect).length > 0
      ? waitAtRoots(state, standings, asked, reason)
      : finish(state, step, "failed", reason);
  }

  return undefined;
}

/** The step made no attempt, so no `on` is followed. */
function stopForRefusal(state: RunState, refusal: EffectRefusal): Command {
  const stop = { type: "run_stopped", reason: describeEffectRefusal(state, refusal), refusal } as const;
  if (refusal.kind === "in_doubt") return record({ ...stop, status: "uncertain" });

  const gates =
    refusal.kind === "overtaken" ? listHumanGrantors(state, stepOf(state.plan, refusal.step)) : [];
  const waiting = gates.map(
    ({ id }): Waiting => ({ step: id, visit: stepState(state, id).visits, for: "decision" }),
  );

  return record(waiting.length > 0 ? { ...stop, status: "waiting", waiting } : { ...stop, status: "failed" });
}

function listHumanGrantors(state: RunState, { requires = "" }: Step): readonly GateStep[] {
  return grantorsOf(state.plan, requires).filter(({ action }) => !action);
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
