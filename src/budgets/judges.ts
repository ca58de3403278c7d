// What a judge reserves when it runs outside any run: in `verify`, `calibrate` or a server's execution. It
// reserves for each model call separately, in the project's journal.
import {
  type BudgetRefusal,
  computeAmountLeft,
  computeAmountToReserve,
  computeTokensToReserve,
  findBudgetRefusal,
} from "./admit.ts";
import type { BudgetAccount, BudgetCall } from "./ledger.ts";
import type { BudgetLimits } from "./limits.ts";
import { type Amount, capAmount, exceeds } from "./money.ts";
import type { Reservation } from "./usage.ts";

/**
 * The value of `--run` that selects these calls. Each call's `run` starts with it, and no real run's id does.
 */
export const judgeRunPrefix = "judges";

/** The size of a model call. `cost` is absent if the model has no price in the budget's currency. */
export interface CallSize {
  readonly cost?: Amount;
  readonly tokens: number;
}

export interface CallEstimate {
  readonly agent: string | undefined;
  /** The call's size with the shortest reply. */
  readonly least: CallSize;
  /** The call's size with the longest reply that the judge asks for. */
  readonly most: CallSize;
}

export function isJudgeCall({ run }: Pick<BudgetCall, "run">): boolean {
  return run.startsWith(`${judgeRunPrefix}-`);
}

/**
 * Reserves the call's worst case, up to `max_per_call`. With `mayShrink` it takes less if less is left, which
 * limits the reply. A call with no price reserves as a step with no `spend.max` does.
 */
export function reserveForCall(
  budget: string,
  limits: BudgetLimits,
  account: BudgetAccount | undefined,
  { least, most }: CallEstimate,
  mayShrink: boolean,
): Reservation | BudgetRefusal {
  const { currency } = limits;
  const unsizedSpend = { budget, currency, max: undefined, maxTokens: undefined };

  const wanted =
    most.cost &&
    capAmount(
      capAmount(most.cost, limits.max_per_call),
      mayShrink ? computeAmountLeft(limits, account) : undefined,
    );
  const priced = wanted && least.cost && exceeds(least.cost, wanted) ? least.cost : wanted;
  const amount = computeAmountToReserve({ ...unsizedSpend, max: priced }, limits, account);

  const tokensLeft = mayShrink ? computeTokensToReserve(unsizedSpend, limits, account) : most.tokens;
  const tokens =
    limits.max_tokens === undefined ? 0 : Math.max(least.tokens, Math.min(most.tokens, tokensLeft));

  const refusal = findBudgetRefusal({ ...unsizedSpend, max: amount, maxTokens: tokens }, limits, account);

  return refusal ?? { budget, amount, currency, tokens };
}
