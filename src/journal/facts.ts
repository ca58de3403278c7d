import type { Amount } from "../budgets/money.ts";
import type { AttemptOutcome, Observed } from "./events/attempt.ts";

/** How things stood when a step settled. A callback hands these on, and every step journals them. */
export interface Facts {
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
  /** Of this visit. `null` if any part of it is unknown. */
  readonly cost: Amount | null;
  /** How many frames each `retrieve` step that it is or reads holds. */
  readonly context: Readonly<Record<string, number>>;
}
