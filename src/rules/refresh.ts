// Brings gates up to date before a run goes on: reruns stale checks and outdated steps, follows `on`, or
// waits for a person.
import { findOutdatedSteps } from "../journal/basis.ts";
import { objectionAt } from "../journal/decisions.ts";
import { type RunState, stepState } from "../journal/state.ts";
import type { GateStep, Step } from "../workflow/plan.ts";
import {
  expectsFailure,
  familyOf,
  grantorsOf,
  isBlocking,
  isRerunnable,
  reliesOnEarlierSteps,
  withUpstream,
} from "../workflow/structure.ts";
import { carryDecisions } from "./carry.ts";
import { type Command, fail, record, waitFor } from "./command.ts";
import { explainGates, sentenceOf } from "./explain.ts";
import { askAboutOutdated, listStepsToResolve, mayRerun } from "./outdated.ts";
import { follow, targetOf } from "./route.ts";
import { type Standing, type Standings, standingOf } from "./standings.ts";

export const mostRefreshes = 2;

/**
 * The gates that a refresh brings up to date, in file order: those that the run has passed, and `needed` with
 * their dependencies.
 */
export function gatesToRefresh(
  state: RunState,
  at: Step | undefined,
  needed: readonly GateStep[],
): GateStep[] {
  const wanted = new Set(Array.from(withUpstream(state.plan, needed), ({ id }) => id));
  const retired = retiredGates(state, at);

  return state.plan.gates.filter(({ id, position }) => {
    if (position === at?.position) return false;

    const passed = stepState(state, id).visits > 0 && position < (at?.position ?? Number.POSITIVE_INFINITY);

    return wanted.has(id) || (passed && !retired.has(id));
  });
}

/** The step that the run is at during a refresh, and why the refresh happens. */
export interface Occasion {
  readonly at: Step | undefined;
  /**
   * The refresh is only due to a resume. The run may then be on its way to a step that fixes a failed check.
   */
  readonly onlyResumed: boolean;
}

/** The next command of the refresh, or `undefined` if the gates are up to date. */
export function refresh(
  state: RunState,
  standings: Standings,
  gates: readonly GateStep[],
  occasion: Occasion,
): Command | undefined {
  const checks: GateStep[] = [];
  const horizon = findHorizon(state, gates, occasion.at);
  const [outdated] = findOutdatedSteps(state, horizon);
  let deferred: Command | undefined;

  for (const step of gates) {
    const standing = standingOf(standings, step.id);
    const due = dueAt(state, standings, standing, occasion);

    // After an outdated step, no check runs and no person is asked, but an `on` may still be followed.
    if (outdated && step.position > outdated.position) {
      if (checks.length === 0 && isRouting(due, standing)) return due;
      continue;
    }

    if (due === "again") checks.push(step);
    // No person is asked while a check that the gate depends on may still run.
    else if (due && standing.alone === "stale" && standing.blockedBy.length > 0) deferred ??= due;
    else if (due) return checks.length > 0 ? { kind: "refresh", checks } : due;
  }

  if (checks.length > 0) return { kind: "refresh", checks };

  if (!outdated) return deferred;

  return followStale(state, standings, occasion.at) ?? updateOutdated(state, outdated, horizon);
}

function isRouting(due: Command | "again" | undefined, { lapse, changed }: Standing): due is Command {
  if (due === undefined || due === "again" || due.kind !== "record") return false;
  if (lapse?.kind === "outdated" && changed.length === 0) return false;

  return due.fact.type !== "run_stopped" || due.fact.status !== "waiting";
}

/** Follows `on.stale` of the human gate at which the run stands, if a decision of this visit has gone stale. */
export function followStale(
  state: RunState,
  standings: Standings,
  step: Step | undefined,
): Command | undefined {
  const standing = step && standings.get(step.id);
  if (!step || standing?.alone !== "stale" || step.on.stale === undefined || standing.decision?.event.check)
    return undefined;

  const wasDecidedHere = (standing.decision?.event.seq ?? 0) > stepState(state, step.id).enteredAt;

  return wasDecidedHere
    ? follow(state, step, "stale", sentenceOf(explainGates(state, standings, [step.id])))
    : undefined;
}

/**
 * The position before which plain steps must be up to date: the current step if a check or an effect is still
 * to come, or else the last check that can run again.
 */
export function findHorizon(state: RunState, gates: readonly GateStep[], at: Step | undefined): number {
  if (state.bases.size === 0) return 0;
  if (at && state.plan.steps.slice(at.position).some(reliesOnEarlierSteps)) return at.position;

  return gates.findLast((gate) => isRepeatable(state, gate))?.position ?? 0;
}

function updateOutdated(state: RunState, step: Step, horizon: number): Command {
  if (!mayRerun(state, step)) {
    return record({
      type: "run_stopped",
      status: "waiting",
      ...askAboutOutdated(state, listStepsToResolve(state, horizon)),
    });
  }
  if (failedInRefresh(state, step))
    return follow(state, step, "failed", `${step.id} failed: ${stepState(state, step.id).reason}`);

  return isTired(state, step)
    ? fail(`${step.id} went out of date three times in one refresh`)
    : { kind: "rerun", step };
}

function isTired(state: RunState, step: Step): boolean {
  return (state.refreshes.get(step.id) ?? 0) >= mostRefreshes;
}

/**
 * Refreshes a run that has succeeded. It reruns every check that it can, follows no `on`, and asks no one.
 */
export function refreshAfterSuccess(state: RunState, standings: Standings): Command {
  const [outdated] = findOutdatedSteps(state, findHorizon(state, state.plan.gates, undefined));

  const checks = state.plan.gates.filter((step) => {
    const { alone, isRecalled } = standingOf(standings, step.id);
    if (!isRepeatable(state, step) || objectionAt(state, step.id) || isTired(state, step)) return false;
    if (outdated && step.position > outdated.position) return false;

    return (
      alone === "stale" ||
      isRecalled ||
      (alone === "rejected" && isBlocking(step) && !failedInRefresh(state, step))
    );
  });
  if (checks.length > 0) return { kind: "refresh", checks };

  const isDue =
    outdated && mayRerun(state, outdated) && !failedInRefresh(state, outdated) && !isTired(state, outdated);

  return isDue ? { kind: "rerun", step: outdated } : { kind: "halt" };
}

function dueAt(
  state: RunState,
  standings: Standings,
  { step, alone, isRecalled }: Standing,
  { at, onlyResumed }: Occasion,
): Command | "again" | undefined {
  const why = (): string => sentenceOf(explainGates(state, standings, [step.id]));
  const fired = state.decisions.get(step.id)?.fired;

  const objection = objectionAt(state, step.id);
  if (objection?.isCarried) return isBlocking(step) ? waitFor(state, [step.id], why()) : undefined;
  if (objection) {
    const routed = targetOf(state, step, objection.kind) !== undefined;
    if (objection.fired || !(routed || isBlocking(step))) return undefined;

    return routed || objection.kind === "rejected"
      ? follow(state, step, objection.kind, why())
      : waitFor(state, [step.id], why());
  }

  if (alone === "stale" || isRecalled) {
    if (step.on.stale !== undefined && !fired?.has("stale")) return follow(state, step, "stale", why());
    if (step.on.stale === "$done") return undefined;
    if (!step.action || familyOf(step).some(expectsFailure)) {
      return isBlocking(step) ? waitFor(state, [step.id], why()) : undefined;
    }
    if (!isRepeatable(state, step)) return undefined;

    return isTired(state, step)
      ? fail(`${step.id} went stale three times in one refresh; ${why()}`)
      : "again";
  }

  if (alone !== "rejected") return undefined;

  const trigger = stepState(state, step.id).outcome === "inconclusive" ? "inconclusive" : "failed";
  if (failedInRefresh(state, step)) {
    // The run is already at the `on` target. Jumping there again would keep that step, such as a review or a
    // rollback, from ever starting.
    if (at && !onlyResumed && targetOf(state, step, trigger) === at.id) return undefined;

    return isBlocking(step) || step.on.failed !== undefined ? follow(state, step, trigger, why()) : undefined;
  }

  const beingMended = fired?.has(trigger) && (onlyResumed || targetOf(state, step, trigger) === "$done");

  return isBlocking(step) && isRepeatable(state, step) && !beingMended ? "again" : undefined;
}

function failedInRefresh(state: RunState, step: Step): boolean {
  return state.refreshes.has(step.id) && stepState(state, step.id).outcome !== "passed";
}

export function isRepeatable(state: RunState, step: Step): boolean {
  return isRerunnable(step) && stepState(state, step.id).visits > 0;
}

/**
 * The gates whose effects have all run. They are not refreshed, since an effect may change what was approved.
 */
function retiredGates(state: RunState, at: Step | undefined): ReadonlySet<string> {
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
    withUpstream(
      state.plan,
      [...operations].flatMap((operation) => grantorsOf(state.plan, operation)),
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
export function afterRefresh(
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
