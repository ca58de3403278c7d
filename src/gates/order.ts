import { ProvisoError } from "../core/error.ts";

interface GateNode {
  readonly id: string;
  readonly dependsOn?: readonly string[];
}

/**
 * Sorts gates so that each comes after its dependencies. Iterative, since a long chain would overflow the
 * stack.
 */
export function sortByDependencies<T extends GateNode>(gates: readonly T[]): readonly T[] {
  const unmet = new Map<string, number>();
  const dependents = new Map<string, T[]>();

  for (const gate of gates) {
    if (unmet.has(gate.id)) throw invalidGatesError(`Two gates have the id "${gate.id}".`);
    unmet.set(gate.id, gate.dependsOn?.length ?? 0);
    dependents.set(gate.id, []);
  }

  for (const gate of gates) {
    for (const id of gate.dependsOn ?? []) {
      const list = dependents.get(id);
      if (!list) throw invalidGatesError(`The gate "${gate.id}" depends on "${id}", which is no gate.`);
      list.push(gate);
    }
  }

  const ordered = gates.filter((gate) => unmet.get(gate.id) === 0);
  for (const gate of ordered) {
    for (const dependent of dependents.get(gate.id) ?? []) {
      const left = (unmet.get(dependent.id) ?? 0) - 1;
      unmet.set(dependent.id, left);
      if (left === 0) ordered.push(dependent);
    }
  }

  const stuck = gates.find((gate) => unmet.get(gate.id) !== 0);
  if (stuck) throw invalidGatesError(`The gate "${stuck.id}" is in, or depends on, a cycle of gates.`);

  return ordered;
}

function invalidGatesError(message: string): ProvisoError {
  return new ProvisoError("GATES_INVALID", message);
}
