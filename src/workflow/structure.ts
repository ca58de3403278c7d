import type { GateStep, Plan, Step } from "./plan.ts";

export function stepOf(plan: Plan, id: string): Step {
  const step = plan.byId.get(id);
  if (!step) throw new TypeError(`The plan has no step ${id}`);

  return step;
}

export function isGate(step: Step | undefined): step is GateStep {
  return step?.gate !== undefined;
}

export function childrenOf(step: Step): readonly Step[] {
  return step.action?.kind === "parallel" ? step.action.steps : [];
}

/** The step and every step inside it. */
export function familyOf(step: Step): readonly Step[] {
  return [step, ...childrenOf(step).flatMap(familyOf)];
}

/** The step and the groups that hold it, innermost first. */
export function lineageOf(plan: Plan, step: Step): readonly Step[] {
  return step.parent === undefined ? [step] : [step, ...lineageOf(plan, stepOf(plan, step.parent))];
}

/** The gate that a step's attempts are evidence for: its own, or else the nearest group's. */
export function watcherOf(plan: Plan, step: Step): GateStep | undefined {
  return lineageOf(plan, step).find(isGate);
}

export function expectsFailure(step: Step): boolean {
  return step.action?.kind === "run" && step.action.expect === "fail";
}

export function grantorsOf(plan: Plan, operation: string): readonly GateStep[] {
  return plan.gates.filter((step) => step.gate.grants.includes(operation));
}

/** The gates and, through the dependencies that `follow` accepts, all that they depend on. */
export function withUpstream(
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
export function contextReadBy(plan: Plan, steps: Iterable<Step>): readonly string[] {
  const readers = [...steps].flatMap(familyOf);
  const read = readers.flatMap(({ reads }) => reads).flatMap((id) => familyOf(stepOf(plan, id)));

  return [...new Set(read.flatMap(({ id, action }) => (action?.kind === "retrieve" ? [id] : [])))];
}
