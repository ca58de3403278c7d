// Brings gates up to date before a run goes on: reruns stale checks and outdated steps, follows `on`, or
// waits for a person.

import { findObjection } from "../journal/decisions.ts";
import { findOutdatedSteps } from "../journal/plain-steps.ts";
import { type RunState, stepState } from "../journal/state.ts";
import type { GateStep, Step } from "../workflow/plan.ts";
import {
  collectWithDependencies,
  expectsFailure,
  isBlocking,
  isRerunnable,
  listGrantingGates,
  listWithDescendants,
  reliesOnEarlierSteps,
} from "../workflow/structure.ts";
import { carryDecisions } from "./carry-decisions.ts";
import { type EngineCommand, fail, record, waitFor } from "./command.ts";
import { wasSkipped } from "./conditions.ts";
import { explainGates, joinClauses } from "./explain.ts";
import { type GateEvaluation, type GateEvaluations, getEvaluation } from "./gate-evaluations.ts";
import { describeOutdatedWait, listStepsToResolve, mayRerun } from "./outdated.ts";
import { findJumpTarget, followTrigger } from "./route.ts";

export const maxRefreshes = 2;

/**
 * The gates that a refresh brings up to date, in file order: those that the run has passed, and `needed` with
 * their dependencies.
 */
export function listGatesToRefresh(
  state: RunState,
  at: Step | undefined,
  needed: readonly GateStep[],
): GateStep[] {
  const wanted = new Set(Array.from(collectWithDependencies(state.plan, needed), ({ id }) => id));
  const retired = findRetiredGates(state, at);

  return state.plan.gates.filter(({ id, position }) => {
    if (position === at?.position) return false;

    const passed = stepState(state, id).visits > 0 && position < (at?.position ?? Number.POSITIVE_INFINITY);

    return wanted.has(id) || (passed && !retired.has(id));
  });
}

/** The step that the run is at during a refresh, and why the refresh happens. */
export interface RefreshContext {
  readonly at: Step | undefined;
  /**
   * The refresh is only due to a resume. The run may then be on its way to a step that fixes a failed check.
   */
  readonly onlyResumed: boolean;
}

/** The next command of the refresh, or `undefined` if the gates are up to date. */
export function refresh(
  state: RunState,
  evaluations: GateEvaluations,
  gates: readonly GateStep[],
  refreshContext: RefreshContext,
): EngineCommand | undefined {
  const checks: GateStep[] = [];
  const cutoff = findOutdatedCutoff(state, gates, refreshContext.at);
  const [outdated] = findOutdatedSteps(state, cutoff);
  let deferred: EngineCommand | undefined;

  for (const step of gates) {
    const evaluation = getEvaluation(evaluations, step.id);
    const due = decideGateRefresh(state, evaluations, evaluation, refreshContext);

    // After an outdated step, no check runs and no person is asked, but an `on` may still be followed.
    if (outdated && step.position > outdated.position) {
      if (checks.length === 0 && isRouting(due, evaluation)) return due;
      continue;
    }

    if (due === "again") checks.push(step);
    // No person is asked while a check that the gate depends on may still run.
    else if (due && evaluation.ownState === "stale" && evaluation.blockedBy.length > 0) deferred ??= due;
    else if (due) return checks.length > 0 ? { kind: "refresh", checks } : due;
  }

  if (checks.length > 0) return { kind: "refresh", checks };

  if (!outdated) return deferred;

  return followStale(state, evaluations, refreshContext.at) ?? updateOutdated(state, outdated, cutoff);
}

function isRouting(
  due: EngineCommand | "again" | undefined,
  { staleCause, changed }: GateEvaluation,
): due is EngineCommand {
  if (due === undefined || due === "again" || due.kind !== "record") return false;
  if (staleCause?.kind === "outdated" && changed.length === 0) return false;

  return due.fact.type !== "run_stopped" || due.fact.status !== "waiting";
}

/** Follows `on.stale` of the human gate at which the run stands, if a decision of this visit has gone stale. */
export function followStale(
  state: RunState,
  evaluations: GateEvaluations,
  step: Step | undefined,
): EngineCommand | undefined {
  const evaluation = step && evaluations.get(step.id);
  if (
    !step ||
    evaluation?.ownState !== "stale" ||
    step.on.stale === undefined ||
    evaluation.decision?.event.check
  )
    return undefined;

  const wasDecidedHere = (evaluation.decision?.event.seq ?? 0) > stepState(state, step.id).enteredAt;

  return wasDecidedHere
    ? followTrigger(state, step, "stale", joinClauses(explainGates(state, evaluations, [step.id])))
    : undefined;
}

/**
 * The position before which plain steps must be up to date: the current step if a check or an effect is still
 * to come, or else the last check that can run again.
 */
export function findOutdatedCutoff(
  state: RunState,
  gates: readonly GateStep[],
  at: Step | undefined,
): number {
  if (state.plainSteps.size === 0) return 0;
  if (at && state.plan.steps.slice(at.position).some(reliesOnEarlierSteps)) return at.position;

  return gates.findLast((gate) => isRepeatable(state, gate))?.position ?? 0;
}

function updateOutdated(state: RunState, step: Step, cutoff: number): EngineCommand {
  if (!mayRerun(state, step)) {
    return record({
      type: "run_stopped",
      status: "waiting",
      ...describeOutdatedWait(state, listStepsToResolve(state, cutoff)),
    });
  }
  if (hasFailedInRefresh(state, step))
    return followTrigger(state, step, "failed", `${step.id} failed: ${stepState(state, step.id).reason}`);

  return hasUsedAllRefreshes(state, step)
    ? fail(`${step.id} went out of date three times in one refresh`)
    : { kind: "rerun", step };
}

function hasUsedAllRefreshes(state: RunState, step: Step): boolean {
  return (state.refreshes.get(step.id) ?? 0) >= maxRefreshes;
}

/**
 * Refreshes a run that has succeeded. It reruns every check that it can, follows no `on`, and asks no one.
 */
export function refreshAfterSuccess(state: RunState, evaluations: GateEvaluations): EngineCommand {
  const [outdated] = findOutdatedSteps(state, findOutdatedCutoff(state, state.plan.gates, undefined));

  const checks = state.plan.gates.filter((step) => {
    const { ownState, isEarlierPass } = getEvaluation(evaluations, step.id);
    if (!isRepeatable(state, step) || findObjection(state, step.id) || hasUsedAllRefreshes(state, step))
      return false;
    if (outdated && step.position > outdated.position) return false;

    return (
      ownState === "stale" ||
      isEarlierPass ||
      (ownState === "pending" && wasSkipped(state, step)) ||
      (ownState === "rejected" && isBlocking(step) && !hasFailedInRefresh(state, step))
    );
  });
  if (checks.length > 0) return { kind: "refresh", checks };

  const isDue =
    outdated &&
    mayRerun(state, outdated) &&
    !hasFailedInRefresh(state, outdated) &&
    !hasUsedAllRefreshes(state, outdated);

  return isDue ? { kind: "rerun", step: outdated } : { kind: "halt" };
}

function decideGateRefresh(
  state: RunState,
  evaluations: GateEvaluations,
  { step, ownState, isEarlierPass }: GateEvaluation,
  { at, onlyResumed }: RefreshContext,
): EngineCommand | "again" | undefined {
  const why = (): string => joinClauses(explainGates(state, evaluations, [step.id]));
  const fired = state.decisions.get(step.id)?.fired;

  const objection = findObjection(state, step.id);
  if (objection?.isCarried) return isBlocking(step) ? waitFor(state, [step.id], why()) : undefined;
  if (objection) {
    const routed = findJumpTarget(state, step, objection.kind) !== undefined;
    if (objection.fired || !(routed || isBlocking(step))) return undefined;

    return routed || objection.kind === "rejected"
      ? followTrigger(state, step, objection.kind, why())
      : waitFor(state, [step.id], why());
  }

  if (ownState === "pending" && wasSkipped(state, step)) {
    if (isRerunnable(step)) return "again";

    return isBlocking(step) ? waitFor(state, [step.id], why()) : undefined;
  }

  if (ownState === "stale" || isEarlierPass) {
    if (step.on.stale !== undefined && !fired?.has("stale"))
      return followTrigger(state, step, "stale", why());
    if (step.on.stale === "$done") return undefined;
    if (!step.action || listWithDescendants(step).some(expectsFailure)) {
      return isBlocking(step) ? waitFor(state, [step.id], why()) : undefined;
    }
    if (!isRepeatable(state, step)) return undefined;

    return hasUsedAllRefreshes(state, step)
      ? fail(`${step.id} went stale three times in one refresh; ${why()}`)
      : "again";
  }

  if (ownState !== "rejected") return undefined;

  const trigger = stepState(state, step.id).outcome === "inconclusive" ? "inconclusive" : "failed";
  if (hasFailedInRefresh(state, step)) {
    // The run is already at the `on` target. Jumping there again would keep that step, such as a review or a
    // rollback, from ever starting.
    if (at && !onlyResumed && findJumpTarget(state, step, trigger) === at.id) return undefined;

    return isBlocking(step) || step.on.failed !== undefined
      ? followTrigger(state, step, trigger, why())
      : undefined;
  }

  const isBeingFixed =
    fired?.has(trigger) && (onlyResumed || findJumpTarget(state, step, trigger) === "$done");

  return isBlocking(step) && isRepeatable(state, step) && !isBeingFixed ? "again" : undefined;
}

function hasFailedInRefresh(state: RunState, step: Step): boolean {
  return state.refreshes.has(step.id) && stepState(state, step.id).outcome !== "passed";
}

export function isRepeatable(state: RunState, step: Step): boolean {
  return isRerunnable(step) && stepState(state, step.id).visits > 0;
}

/**
 * The gates whose effects have all run. They are not refreshed, since an effect may change what was approved.
 */
function findRetiredGates(state: RunState, at: Step | undefined): ReadonlySet<string> {
  const done = new Set<string>();
  const due = new Set<string>();

  for (const step of state.plan.byId.values()) {
    if (step.requires === undefined) continue;

    const { actedAt } = stepState(state, step.id);
    if (actedAt > 0 && step.position !== at?.position) done.add(step.requires);
    // At the end, an effect that never ran was on a branch not taken.
    else if (at) due.add(step.requires);
  }

  const behind = (operations: Set<string>): Set<GateStep> =>
    collectWithDependencies(
      state.plan,
      [...operations].flatMap((operation) => listGrantingGates(state.plan, operation)),
    );
  const needed = behind(due);

  return new Set([...behind(done)].filter((gate) => !needed.has(gate)).map(({ id }) => id));
}

interface WantedGates {
  /** These are brought up to date, even if the run has not passed them. */
  readonly needed: readonly GateStep[];
  /** These are evaluated, but not brought up to date. */
  readonly judged?: readonly GateStep[];
}

/** The next command of the refresh or, once the gates are up to date, the one from `then`. */
export function refreshThen(
  state: RunState,
  evaluations: GateEvaluations | undefined,
  at: Step | undefined,
  { needed, judged = [] }: WantedGates,
  then: (evaluations: GateEvaluations) => EngineCommand,
): EngineCommand {
  const gates = listGatesToRefresh(state, at, needed);
  if (!evaluations)
    return {
      kind: "evaluate",
      gates: [...collectWithDependencies(state.plan, [...gates, ...needed, ...judged])],
    };

  const onlyResumed = at !== undefined && needed.length === 0;

  return (
    carryDecisions(state, evaluations) ??
    refresh(state, evaluations, gates, { at, onlyResumed }) ??
    then(evaluations)
  );
}
