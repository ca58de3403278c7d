import type { Json } from "../../../core/json.ts";
import type { Path, Slot } from "../verifier.ts";

/** What the paths of a Verifier can name. */
export interface Outline {
  readonly slots: ReadonlyMap<string, Slot>;
  /** Each step's requirement ids. */
  readonly steps: ReadonlyMap<string, ReadonlySet<string>>;
  /** The schemas of the outputs that have one. */
  readonly outputs: ReadonlyMap<string, Json>;
  /** The steps whose `output.text` is a document's whole text. */
  readonly documents: ReadonlySet<string>;
  /** The paths that each step's action is given. */
  readonly reads: ReadonlyMap<string, readonly Path[]>;
}

/** Who reads a path. */
export interface Reader {
  readonly outline: Outline;
  readonly isCheck: boolean;
  /** For the check of a step requirement: whether a step has ended by the time it is judged. */
  readonly hasEnded?: (step: string) => boolean;
}
