// The commands that `next` gives to the engine's loop.
import type { RunFact, Waiting } from "../journal/events.ts";
import { type Attempt, type RunState, stepState } from "../journal/state.ts";
import type { GateStep, Step } from "../workflow/plan.ts";

/** What the loop does next. */
export type EngineCommand =
  /** Read and evaluate these gates' subjects, and call `next` again with the result. */
  | { readonly kind: "evaluate"; readonly gates: readonly GateStep[] }
  | { readonly kind: "record"; readonly fact: RunFact }
  /** Settle the attempts that a dead writer left open. */
  | { readonly kind: "recover"; readonly attempts: readonly Attempt[] }
  /** Evaluate the step's `when`, and carry out what `decideOnCondition` makes of it. */
  | { readonly kind: "condition"; readonly step: Step }
  | { readonly kind: "perform"; readonly step: Step }
  /** Run these checks again, in order, until one fails. */
  | { readonly kind: "refresh"; readonly checks: readonly GateStep[] }
  /** Run this plain step again, since its result is out of date. */
  | { readonly kind: "rerun"; readonly step: Step }
  | { readonly kind: "halt" };

export function record(fact: RunFact): EngineCommand {
  return { kind: "record", fact };
}

export function fail(reason: string): EngineCommand {
  return record({ type: "run_stopped", status: "failed", reason });
}

export function waitFor(state: RunState, gates: readonly string[], reason: string): EngineCommand {
  const waiting = gates.map(
    (step): Waiting => ({ step, visit: stepState(state, step).visits, for: "decision" }),
  );

  return record({ type: "run_stopped", status: "waiting", reason, waiting });
}
