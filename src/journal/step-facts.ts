import type { Amount } from "../budgets/money.ts";
import type { AttemptOutcome, Observed } from "./events/attempt.ts";

/**
 * A summary of the run at the time that a step finished. It is stored with every step, and shown at a
 * callback.
 */
export interface StepFacts {
  /** How many of the plan's steps have finished at least once, this one included. */
  readonly steps_done: number;
  readonly visits: number;
  /** The last few attempts of this visit. */
  readonly observations: readonly {
    readonly attempt: number;
    readonly kind: Observed["kind"];
    readonly outcome: AttemptOutcome;
  }[];
  readonly failure: string | null;
  /** The cost of this visit. `null` if any part of it is unknown. */
  readonly cost: Amount | null;
  /**
   * The number of frames held by this step, if it is a `retrieve` step, or else by each one that it reads.
   */
  readonly context: Readonly<Record<string, number>>;
}
