// What the validation rules share. A rule yields a diagnostic for each mistake, and is listed in
// `../validate.ts`.

import type { Diagnostic, LocatedStep } from "../document.ts";
import type { WorkflowDocument } from "../schema.ts";

/** A document of the right shape, indexed once for all the rules. */
export interface IndexedWorkflow {
  readonly document: WorkflowDocument;
  readonly steps: readonly LocatedStep[];
  /** The first step with each id. */
  readonly byId: ReadonlyMap<string, LocatedStep>;
}

export type ValidationRule = (workflow: IndexedWorkflow) => Iterable<Diagnostic>;

/** Whether both are the same step, or one holds the other. If so, neither ends before the other starts. */
export function areSameOrNested(a: LocatedStep, b: LocatedStep): boolean {
  return a.step === b.step || a.groups.includes(b.step) || b.groups.includes(a.step);
}

/** A diagnostic at one of a step's keys, or at the step itself if `keys` is empty. */
export function createStepDiagnostic(
  { at }: LocatedStep,
  keys: readonly string[],
  message: string,
): Diagnostic {
  return { at: [...at, ...keys], message };
}
