import type { NewBudgetCall } from "../budgets/ledger.ts";
import type { LimitChange } from "../budgets/limits.ts";
import type { Charge } from "../budgets/usage.ts";
import type { Digest } from "../core/digest.ts";

/**
 * The events of a shared budget in the project's journal. They are committed together with the run's own
 * events.
 */
export type SharedBudgetFact =
  | ({ readonly type: "budget_reserved" } & NewBudgetCall)
  | {
      readonly type: "budget_charged";
      readonly run: string;
      readonly attempt: number;
      readonly charge: Charge;
      /** From the person who settled a call that belongs to no run. */
      readonly comment?: string;
    }
  /** `base` is the digest of the limits as the workflow has them: a workflow with other limits is not changed. */
  | {
      readonly type: "budget_set";
      readonly budget: string;
      readonly base: Digest;
      readonly change: LimitChange;
    };

export function getSharedLimitsKey(budget: string, base: Digest): string {
  return `${budget}/${base}`;
}
