// Queries over a compiled plan: how its steps nest, and how its gates, effects and budgets relate.

import type { GateStep, Plan, Step, StepCondition } from "./plan.ts";

export function getStep(plan: Plan, id: string): Step {
  const step = plan.byId.get(id);
  if (!step) throw new TypeError(`The plan has no step ${id}`);

  return step;
}

export function isGate(step: Step | undefined): step is GateStep {
  return step?.gate !== undefined;
}

export function listChildren(step: Step): readonly Step[] {
  return step.action?.kind === "parallel" ? step.action.steps : [];
}

/** The step and every step inside it. */
export function listWithDescendants(step: Step): readonly Step[] {
  return step.action?.kind === "parallel"
    ? [step, ...step.action.steps.flatMap(listWithDescendants)]
    : [step];
}

/** The step and the groups that hold it, innermost first. */
export function listWithAncestors(plan: Plan, step: Step): readonly Step[] {
  return step.parent === undefined ? [step] : [step, ...listWithAncestors(plan, getStep(plan, step.parent))];
}

/** The conditions that must be met for the step to run: its own `when`, and those of its groups. */
export function listConditions(plan: Plan, step: Step): readonly StepCondition[] {
  return listWithAncestors(plan, step).flatMap(({ when }) => when ?? []);
}

/** The gate that a step's attempts are evidence for: its own, or else that of the nearest group with one. */
export function findEnclosingGate(plan: Plan, step: Step): GateStep | undefined {
  if (isGate(step)) return step;

  return step.parent === undefined ? undefined : findEnclosingGate(plan, getStep(plan, step.parent));
}

export function expectsFailure(step: Step): boolean {
  return step.action?.kind === "run" && step.action.expect === "fail";
}

/** Whether a refresh may run the step again: it has an action, no effect, and expects no failure. */
export function isRerunnable(step: Step): boolean {
  const runsOnce = (member: Step): boolean => member.requires !== undefined || expectsFailure(member);

  return step.action !== undefined && !listWithDescendants(step).some(runsOnce);
}

/** A `run` or `call` step that is neither part of a check nor an effect, such as a build. */
export function isPlainStep(plan: Plan, step: Step): boolean {
  const runsCode = step.action?.kind === "run" || step.action?.kind === "call";

  return runsCode && isRerunnable(step) && findEnclosingGate(plan, step) === undefined;
}

/** Whether the step, or one inside it, is a check or an effect. */
export function reliesOnEarlierSteps(step: Step): boolean {
  return listWithDescendants(step).some(
    ({ action, gate, requires }) => action && (gate || requires !== undefined),
  );
}

/** The steps that require an operation that the gate grants. */
export function listGrantedEffects(plan: Plan, { gate }: GateStep): readonly Step[] {
  if (gate.grants.length === 0) return [];

  return [...plan.byId.values()].filter(
    ({ requires, action }) =>
      requires !== undefined && gate.grants.includes(requires) && action?.kind !== "parallel",
  );
}

export function listGrantingGates(plan: Plan, operation: string): readonly GateStep[] {
  return plan.gates.filter((step) => step.gate.grants.includes(operation));
}

/** The given gates, and all that they depend on through the dependencies that `follow` accepts. */
export function collectWithDependencies(
  plan: Plan,
  gates: Iterable<GateStep>,
  follow: (dependency: GateStep) => boolean = () => true,
): Set<GateStep> {
  const found = new Set(gates);

  for (const step of found) {
    for (const id of step.gate.dependsOn) {
      const dependency = plan.byId.get(id);
      if (isGate(dependency) && follow(dependency)) found.add(dependency);
    }
  }

  return found;
}

export function isBlocking(step: GateStep): boolean {
  return step.gate.enforcement === "blocking";
}

/** The `retrieve` steps whose frames these steps read, or that their gates bind. */
export function listRetrieveStepsReadBy(plan: Plan, steps: Iterable<Step>): readonly string[] {
  const ids = [...steps].flatMap(listWithDescendants).flatMap(({ reads }) => reads);
  const read = ids.flatMap((id) => listWithDescendants(getStep(plan, id)));

  return [...new Set(read.flatMap(({ id, action }) => (action?.kind === "retrieve" ? [id] : [])))];
}

/** The gates that must all be satisfied for a step to spend. */
export function listSpendGates(plan: Plan, { spend }: Step): readonly GateStep[] {
  if (!spend) return [];

  return plan.gates.filter(({ gate }) =>
    gate.binds.some(({ kind, text }) => kind === "budget" && text === spend.budget),
  );
}
