import type { Json } from "../../../core/json.ts";
import type { Path, Slot } from "../verifier.ts";

/** The slots and steps that a Verifier's paths can refer to. */
export interface CardOutline {
  readonly slots: ReadonlyMap<string, Slot>;
  /** The requirement ids of each step, by step id. */
  readonly steps: ReadonlyMap<string, ReadonlySet<string>>;
  /** The schema of each step's output, where it is known. */
  readonly outputs: ReadonlyMap<string, Json>;
  /** The steps whose `output.text` is the whole text of a document. */
  readonly documents: ReadonlySet<string>;
  /** The paths that each step's action reads. */
  readonly reads: ReadonlyMap<string, readonly Path[]>;
}

/** Where in a card a path is used, which decides what it may refer to. */
export interface PathScope {
  readonly outline: CardOutline;
  readonly isCheck: boolean;
  /**
   * For the check of a step's requirement: whether the given step has finished by the time the check runs.
   */
  readonly hasEnded?: (step: string) => boolean;
}
