import { type Fault, listOf, type PlacedStep } from "../document.ts";
import { faultIn, type Outline } from "./rule.ts";

const longestShown = 12;

/**
 * Finds cycles in `depends_on`. It keeps its own stack, because a chain of gates can overflow the call stack.
 */
export function* cycleFaults({ steps, byId }: Outline): Generator<Fault> {
  const seen = new Set<PlacedStep>();
  const depthOnTrail = new Map<PlacedStep, number>();
  const trail: { placed: PlacedStep; ahead: PlacedStep[] }[] = [];

  const enter = (placed: PlacedStep) => {
    const ahead = listOf(placed.step.gate?.depends_on).flatMap((id) => byId.get(id) ?? []);

    seen.add(placed);
    depthOnTrail.set(placed, trail.length);
    trail.push({ placed, ahead });
  };

  for (const start of steps) {
    if (start.step.gate && !seen.has(start)) enter(start);

    for (let last = trail.at(-1); last; last = trail.at(-1)) {
      const next = last.ahead.pop();

      if (!next) {
        depthOnTrail.delete(last.placed);
        trail.pop();
      } else if (depthOnTrail.has(next)) {
        yield cycleFault(
          next,
          trail.slice(depthOnTrail.get(next)).map(({ placed }) => placed.step.id),
        );
      } else if (!seen.has(next)) {
        enter(next);
      }
    }
  }
}

function cycleFault(first: PlacedStep, ids: readonly string[]): Fault {
  const shown = ids.length > longestShown ? [...ids.slice(0, longestShown), "…"] : ids;
  const cycle = [...shown, first.step.id].join(" -> ");

  return faultIn(first, ["gate", "depends_on"], `depends_on forms a cycle: ${cycle}. Remove one link.`);
}
