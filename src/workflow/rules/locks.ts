import type { Diagnostic, LocatedStep } from "../document.ts";
import { createStepDiagnostic, type IndexedWorkflow } from "./rule.ts";

/** Checks that locks always nest in one order. Opposite orders could deadlock two steps or two runs. */
export function* checkLockOrder({ steps }: IndexedWorkflow): Generator<Diagnostic> {
  const inside = new Map<string, Set<string>>();

  for (const located of steps) {
    const inner = located.step.lock;
    const outer = findOuterLock(located);
    if (inner === undefined || outer === undefined || inner === outer) continue;

    if (findNestedLocks(inner, inside).has(outer)) {
      const message =
        `Step "${located.step.id}" takes the lock "${inner}" inside "${outer}", and an earlier step nests them ` +
        "the other way round, so each could wait for the other for ever. Nest them in one order.";
      yield createStepDiagnostic(located, ["lock"], message);
    }
    inside.set(outer, (inside.get(outer) ?? new Set<string>()).add(inner));
  }
}

function findOuterLock({ groups }: LocatedStep): string | undefined {
  return groups.find(({ lock }) => lock !== undefined)?.lock;
}

function findNestedLocks(
  start: string,
  inside: ReadonlyMap<string, ReadonlySet<string>>,
): ReadonlySet<string> {
  const reached = new Set([start]);
  for (const lock of reached) for (const inner of inside.get(lock) ?? []) reached.add(inner);

  return reached;
}
