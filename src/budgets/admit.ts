// Decides how much an attempt reserves from a budget, and whether the budget can afford it. These are pure
// rules over the totals that `ledger.ts` keeps.

import type { ErrorCode } from "../core/error.ts";
import { type BudgetAccount, type BudgetTotals, emptyTotals } from "./ledger.ts";
import type { BudgetLimits, SizedSpend, Spend } from "./limits.ts";
import { type Amount, capAmount, exceeds, isNegative, subtract, sum } from "./money.ts";

export interface BudgetRefusal {
  readonly code: ErrorCode;
  /** The rest of a sentence whose subject is the step, such as "needs 2.00 USD, and …". */
  readonly reason: string;
}

type AdmissionRule = (
  spend: SizedSpend,
  limits: BudgetLimits,
  totals: BudgetTotals,
  currency: string,
) => BudgetRefusal | false;

const amountIsNotNegative: AdmissionRule = ({ max }) =>
  isNegative(max) && { code: "BUDGET_NEGATIVE_AMOUNT", reason: `would reserve ${max}, which is negative` };

const currencyIsTheSame: AdmissionRule = (spend, limits, _, currency) => {
  const kept = [limits.currency, currency].find((other) => other !== spend.currency);

  return (
    kept !== undefined && {
      code: "BUDGET_CURRENCY_MISMATCH",
      reason: `spends ${spend.currency}, but ${spend.budget} is kept in ${kept}`,
    }
  );
};

const isNotOverspent: AdmissionRule = ({ budget }, { max, currency }, { spent }) =>
  exceeds(spent, max) && {
    code: "BUDGET_OVERSPENT",
    reason: `cannot spend, since ${budget} is overspent: ${spent} of ${max} ${currency}`,
  };

const fitsPerCall: AdmissionRule = ({ budget, max }, { max_per_call: limit, currency }) =>
  limit !== undefined &&
  exceeds(max, limit) && {
    code: "BUDGET_PER_CALL_EXCEEDED",
    reason: `needs ${max} ${currency}, and ${budget} allows ${limit} for one call`,
  };

const fitsInTotal: AdmissionRule = ({ budget, max }, limits, { spent, reserved }) =>
  exceeds(sum([spent, reserved, max]), limits.max) && {
    code: "BUDGET_EXCEEDED",
    reason: `needs ${max} ${limits.currency}, and ${budget} has ${spent} spent and ${reserved} reserved of ${limits.max}`,
  };

const tokensAreNotOverspent: AdmissionRule = ({ budget }, { max_tokens: limit }, { tokensSpent }) =>
  limit !== undefined &&
  tokensSpent > limit && {
    code: "BUDGET_TOKENS_OVERSPENT",
    reason: `cannot spend, since ${budget} is overspent: ${tokensSpent} of ${limit} tokens`,
  };

// A step with no `max_tokens` needs at least one token to be left.
const tokensFit: AdmissionRule = (
  { budget, maxTokens = 1 },
  { max_tokens: limit },
  { tokensSpent, tokensReserved },
) =>
  limit !== undefined &&
  tokensSpent + tokensReserved + maxTokens > limit && {
    code: "BUDGET_TOKENS_EXCEEDED",
    reason: `needs tokens, and ${budget} has ${tokensSpent} spent and ${tokensReserved} reserved of ${limit}`,
  };

const rules = [
  amountIsNotNegative,
  currencyIsTheSame,
  isNotOverspent,
  fitsPerCall,
  fitsInTotal,
  tokensAreNotOverspent,
  tokensFit,
];

/**
 * What a call with no stated amount tries to reserve from an empty budget, so that it is refused.
 */
const minimumReservation = "0.01";

/** What is neither spent nor reserved. It is negative if the budget is overspent. */
export function computeAmountLeft({ max }: BudgetLimits, account: BudgetAccount | undefined): Amount {
  const { spent, reserved } = account?.totals ?? emptyTotals;

  return subtract(max, sum([spent, reserved]));
}

/**
 * A spend with no `max` takes what is left, up to `max_per_call`. What running calls hold (`running`) counts
 * as left, so the call waits for them to settle instead of starting with a small remainder.
 */
export function computeAmountToReserve(
  { max }: Spend,
  limits: BudgetLimits,
  account: BudgetAccount | undefined,
  running: Amount = "0",
): Amount {
  if (max !== undefined) return max;

  const amount = capAmount(sum([computeAmountLeft(limits, account), running]), limits.max_per_call);

  return exceeds(amount, "0") ? amount : minimumReservation;
}

/** Whether the refusal may go away once running calls settle. */
export function isOverLimit({ code }: BudgetRefusal): boolean {
  return code === "BUDGET_EXCEEDED" || code === "BUDGET_TOKENS_EXCEEDED";
}

/**
 * A step with no `max_tokens` reserves all tokens that are left, so two calls never count on the same ones.
 */
export function computeTokensToReserve(
  { maxTokens }: Spend,
  limits: BudgetLimits,
  account: BudgetAccount | undefined,
): number {
  const { tokensSpent, tokensReserved } = account?.totals ?? emptyTotals;

  return (
    maxTokens ?? (limits.max_tokens === undefined ? 0 : limits.max_tokens - tokensSpent - tokensReserved)
  );
}

/**
 * Why a budget cannot reserve for one more attempt, or `undefined` if it can. Reaching a limit exactly is
 * allowed.
 */
export function findBudgetRefusal(
  spend: SizedSpend,
  limits: BudgetLimits,
  account: BudgetAccount | undefined,
): BudgetRefusal | undefined {
  for (const rule of rules) {
    const refusal = rule(spend, limits, account?.totals ?? emptyTotals, account?.currency ?? limits.currency);
    if (refusal) return refusal;
  }

  return undefined;
}
