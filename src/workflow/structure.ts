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
  return step.action?.kind === "parallel" ? [step, ...step.action.steps.flatMap(familyOf)] : [step];
}

/** The step and the groups that hold it, innermost first. */
export function lineageOf(plan: Plan, step: Step): readonly Step[] {
  return step.parent === undefined ? [step] : [step, ...lineageOf(plan, stepOf(plan, step.parent))];
}

/** The gate that a step's attempts are evidence for: its own, or else the nearest group's. */
export function watcherOf(plan: Plan, step: Step): GateStep | undefined {
  if (isGate(step)) return step;

  return step.parent === undefined ? undefined : watcherOf(plan, stepOf(plan, step.parent));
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
  const ids: string[] = [];
  for (const step of steps) for (const { reads } of familyOf(step)) for (const id of reads) ids.push(id);
  if (ids.length === 0) return ids;

  const read = ids.flatMap((id) => familyOf(stepOf(plan, id)));

  return [...new Set(read.flatMap(({ id, action }) => (action?.kind === "retrieve" ? [id] : [])))];
}

/** The gates that must all be satisfied for a step to spend. */
export function spendGatesOf(plan: Plan, { spend }: Step): readonly GateStep[] {
  if (!spend) return [];

  return plan.gates.filter(({ gate }) =>
    gate.binds.some(({ kind, text }) => kind === "budget" && text === spend.budget),
  );
}
