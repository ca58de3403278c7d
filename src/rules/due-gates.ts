// Which human gates need a decision now, whatever the run's status. The inbox lists them, and refusals advise
// `proviso review` for them.
import { isGatePassing } from "../gates/evaluate.ts";
import { asObjection } from "../journal/decisions.ts";
import { type RunState, stepState } from "../journal/state.ts";
import type { GateStep, Plan } from "../workflow/plan.ts";
import { collectWithDependencies, isBlocking } from "../workflow/structure.ts";
import { type GateEvaluation, type GateEvaluations, getEvaluation } from "./gate-evaluations.ts";
import { listGatesBefore, listGatesToJudge } from "./permission.ts";

/** The operations that are asked for from outside the run: those that a guard names, or that no step requires. */
export function listOutsideOperations({ gates, guards, byId }: Plan): readonly string[] {
  const required = new Set(Array.from(byId.values(), ({ requires }) => requires));

  return gates
    .flatMap(({ gate }) => gate.grants)
    .filter((name) => !required.has(name) || guards.some(({ operation }) => operation === name));
}

/**
 * The gates that matter after the run has passed them. A gate that only the run's own effects need does not, since
 * it goes stale as soon as work goes on.
 */
export function listLastingGates(plan: Plan): readonly GateStep[] {
  const hasEffects = [...plan.byId.values()].some(({ requires }) => requires !== undefined);

  return hasEffects
    ? listOutsideOperations(plan).flatMap((name) => listGatesToJudge(plan, name))
    : plan.gates;
}

/** The gates that must hold for an approval of this one to be of use. */
export function listSupportingGates(plan: Plan, step: GateStep): readonly GateStep[] {
  const earlier = step.gate.grants.flatMap((operation) => listGatesBefore(plan, step, operation));

  return [...collectWithDependencies(plan, [step, ...earlier])].filter((other) => other !== step);
}

/** Whether it is a person's turn at the gate. A stale check does not prevent that, since a review runs it first. */
export function isDecisionDue(state: RunState, evaluations: GateEvaluations, step: GateStep): boolean {
  if (step.action || stepState(state, step.id).visits === 0) return false;
  if (!isBlocking(step) && step.gate.grants.length === 0) return false;

  const own = getEvaluation(evaluations, step.id);
  const supports = listSupportingGates(state.plan, step).flatMap(({ id }) => evaluations.get(id) ?? []);
  const blockers = supports.filter(({ blocking }) => blocking);
  if (isGatePassing(own.ownState) || [own, ...blockers].some(needsRework)) return false;

  // A check may build the subjects that are missing.
  return own.bound.missing.length === 0 || blockers.some(({ step }) => step.action);
}

/** Whether a person or a check has said no to the subjects as they are now. */
export function needsRework({ ownState, changed }: GateEvaluation): boolean {
  return (ownState === "rejected" || ownState === "changes_requested") && changed.length === 0;
}

/** Whether someone has objected at the gate since the run last came to it. */
export function isSentBack(state: RunState, id: string): boolean {
  const last = state.ownDecisions.get(id);

  return asObjection(last) !== undefined && (last?.event.seq ?? 0) > stepState(state, id).enteredAt;
}

/** Whether the run has nothing left to do but pass this gate, for the sake of an outside caller. */
export function isFinalGate(plan: Plan, step: GateStep): boolean {
  return (
    plan.steps.at(-1) === step &&
    step.gate.grants.length > 0 &&
    [...plan.byId.values()].every(({ requires }) => requires === undefined)
  );
}
