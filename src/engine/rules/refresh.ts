import { objectionAt } from "../../journal/decisions.ts";
import { type RunState, stepState } from "../../journal/state.ts";
import type { GateStep, Step } from "../../workflow/plan.ts";
import { expectsFailure, familyOf, grantorsOf, isBlocking, withUpstream } from "../../workflow/structure.ts";
import { type Command, fail, waitFor } from "./command.ts";
import { explainGates, sentenceOf } from "./explain.ts";
import { follow, targetOf } from "./route.ts";
import { type Standing, type Standings, standingOf } from "./standings.ts";

export const mostRefreshes = 2;

/** The gates that a refresh brings up to date, in file order: those passed, and all that `needed` rest on. */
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

/** Where the run stands during a refresh. */
export interface Occasion {
  readonly at: Step | undefined;
  /** No gate or effect asked for it: the run may be on its way to mend a failed check. */
  readonly onlyResumed: boolean;
}

/** What the gates call for next, or `undefined` if they are up to date. */
export function refresh(
  state: RunState,
  standings: Standings,
  gates: readonly GateStep[],
  occasion: Occasion,
): Command | undefined {
  const checks: GateStep[] = [];
  let deferred: Command | undefined;

  for (const step of gates) {
    const standing = standingOf(standings, step.id);
    const due = dueAt(state, standings, standing, occasion);

    if (due === "again") checks.push(step);
    // No one is asked while a check above the gate may still run.
    else if (due && standing.alone === "stale" && standing.blockedBy.length > 0) deferred ??= due;
    else if (due) return checks.length > 0 ? { kind: "refresh", checks } : due;
  }

  return checks.length > 0 ? { kind: "refresh", checks } : deferred;
}

/** After success nothing is routed or asked: every check that can be brought up to date is. */
export function refreshAfterSuccess(state: RunState, standings: Standings): Command {
  const checks = state.plan.gates.filter((step) => {
    const { alone } = standingOf(standings, step.id);
    if (!isRepeatable(state, step) || objectionAt(state, step.id)) return false;
    if ((state.refreshes.get(step.id) ?? 0) >= mostRefreshes) return false;

    return alone === "stale" || (alone === "rejected" && isBlocking(step) && !failedInRefresh(state, step));
  });

  return checks.length > 0 ? { kind: "refresh", checks } : { kind: "halt" };
}

function dueAt(
  state: RunState,
  standings: Standings,
  { step, alone }: Standing,
  { at, onlyResumed }: Occasion,
): Command | "again" | undefined {
  const why = (): string => sentenceOf(explainGates(state, standings, [step.id]));
  const fired = state.decisions.get(step.id)?.fired;

  const objection = objectionAt(state, step.id);
  if (objection) {
    const routed = targetOf(state, step, objection.kind) !== undefined;
    if (objection.fired || !(routed || isBlocking(step))) return undefined;

    return routed || objection.kind === "rejected"
      ? follow(state, step, objection.kind, why())
      : waitFor(state, [step.id], why());
  }

  if (alone === "stale") {
    if (step.on.stale !== undefined && !fired?.has("stale")) return follow(state, step, "stale", why());
    if (step.on.stale === "$done") return undefined;
    if (!step.action || familyOf(step).some(expectsFailure)) {
      return isBlocking(step) ? waitFor(state, [step.id], why()) : undefined;
    }
    if (!isRepeatable(state, step)) return undefined;

    const tired = (state.refreshes.get(step.id) ?? 0) >= mostRefreshes;
    return tired ? fail(`${step.id} went stale three times in one refresh; ${why()}`) : "again";
  }

  if (alone !== "rejected") return undefined;

  const trigger = stepState(state, step.id).outcome === "inconclusive" ? "inconclusive" : "failed";
  if (failedInRefresh(state, step)) {
    // Sending the run to where it stands would never let the person be asked, or the rollback start.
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
  const once = (member: Step): boolean => member.requires !== undefined || expectsFailure(member);

  return step.action !== undefined && stepState(state, step.id).visits > 0 && !familyOf(step).some(once);
}

/** Gates whose effects are all done, since an effect may well change what was approved. */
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
