import { type Diagnostic, type LocatedStep, toList } from "../document.ts";
import { createStepDiagnostic, type IndexedWorkflow } from "./rule.ts";

const maxShownGates = 12;

/**
 * Finds cycles in `depends_on`. It keeps its own stack, because a chain of gates can overflow the call stack.
 */
export function* checkCycles({ steps, byId }: IndexedWorkflow): Generator<Diagnostic> {
  const seen = new Set<LocatedStep>();
  const depthInStack = new Map<LocatedStep, number>();
  const stack: { placed: LocatedStep; ahead: LocatedStep[] }[] = [];

  const enter = (placed: LocatedStep) => {
    const ahead = toList(placed.step.gate?.depends_on).flatMap((id) => byId.get(id) ?? []);

    seen.add(placed);
    depthInStack.set(placed, stack.length);
    stack.push({ placed, ahead });
  };

  for (const start of steps) {
    if (start.step.gate && !seen.has(start)) enter(start);

    for (let last = stack.at(-1); last; last = stack.at(-1)) {
      const next = last.ahead.pop();

      if (!next) {
        depthInStack.delete(last.placed);
        stack.pop();
      } else if (depthInStack.has(next)) {
        yield describeCycle(
          next,
          stack.slice(depthInStack.get(next)).map(({ placed }) => placed.step.id),
        );
      } else if (!seen.has(next)) {
        enter(next);
      }
    }
  }
}

function describeCycle(first: LocatedStep, ids: readonly string[]): Diagnostic {
  const shown = ids.length > maxShownGates ? [...ids.slice(0, maxShownGates), "…"] : ids;
  const cycle = [...shown, first.step.id].join(" -> ");

  return createStepDiagnostic(
    first,
    ["gate", "depends_on"],
    `depends_on forms a cycle: ${cycle}. Remove one link.`,
  );
}
