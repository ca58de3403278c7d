import type { Fault, PlacedStep } from "../document.ts";
import { faultIn, type Outline } from "./rule.ts";

/** Checks that locks always nest in one order. Opposite orders could deadlock two steps or two runs. */
export function* lockOrderFaults({ steps }: Outline): Generator<Fault> {
  const inside = new Map<string, Set<string>>();

  for (const placed of steps) {
    const inner = placed.step.lock;
    const outer = heldAround(placed);
    if (inner === undefined || outer === undefined || inner === outer) continue;

    if (reachedFrom(inner, inside).has(outer)) {
      const message =
        `Step "${placed.step.id}" takes the lock "${inner}" inside "${outer}", and an earlier step nests them ` +
        "the other way round, so each could wait for the other for ever. Nest them in one order.";
      yield faultIn(placed, ["lock"], message);
    }
    inside.set(outer, (inside.get(outer) ?? new Set<string>()).add(inner));
  }
}

function heldAround({ groups }: PlacedStep): string | undefined {
  return groups.find(({ lock }) => lock !== undefined)?.lock;
}

function reachedFrom(start: string, inside: ReadonlyMap<string, ReadonlySet<string>>): ReadonlySet<string> {
  const reached = new Set([start]);
  for (const lock of reached) for (const inner of inside.get(lock) ?? []) reached.add(inner);

  return reached;
}
