// What the validation rules share. A rule yields a diagnostic for each mistake, and is listed in
// `../validate.ts`.

import type { Fault, PlacedStep } from "../document.ts";
import type { WorkflowDocument } from "../schema.ts";

/** A document of the right shape, indexed once for all the rules. */
export interface Outline {
  readonly document: WorkflowDocument;
  readonly steps: readonly PlacedStep[];
  /** The first step with each id. */
  readonly byId: ReadonlyMap<string, PlacedStep>;
}

export type Rule = (outline: Outline) => Iterable<Fault>;

/** Whether both are the same step, or one holds the other. If so, neither ends before the other starts. */
export function overlap(a: PlacedStep, b: PlacedStep): boolean {
  return a.step === b.step || a.groups.includes(b.step) || b.groups.includes(a.step);
}

/** A diagnostic at one of a step's keys, or at the step itself if `keys` is empty. */
export function faultIn({ at }: PlacedStep, keys: readonly string[], message: string): Fault {
  return { at: [...at, ...keys], message };
}
