// Decides how much an attempt reserves from a budget, and whether the budget can afford it. These are pure
// rules over the totals that `book.ts` keeps.

import type { ErrorCode } from "../core/error.ts";
import { type Account, noTotals, type Totals } from "./book.ts";
import type { Limits, SizedSpend, Spend } from "./limits.ts";
import { type Amount, difference, exceeds, isNegative, smaller, sum } from "./money.ts";

export interface BudgetRefusal {
  readonly code: ErrorCode;
  /** The rest of a sentence whose subject is the step, such as "needs 2.00 USD, and …". */
  readonly reason: string;
}

type Rule = (spend: SizedSpend, limits: Limits, totals: Totals, currency: string) => BudgetRefusal | false;

const amountIsNotNegative: Rule = ({ max }) =>
  isNegative(max) && { code: "BUDGET_NEGATIVE_AMOUNT", reason: `would reserve ${max}, which is negative` };

const currencyIsTheSame: Rule = (spend, limits, _, currency) => {
  const kept = [limits.currency, currency].find((other) => other !== spend.currency);

  return (
    kept !== undefined && {
      code: "BUDGET_CURRENCY_MISMATCH",
      reason: `spends ${spend.currency}, but ${spend.budget} is kept in ${kept}`,
    }
  );
};

const isNotOverspent: Rule = ({ budget }, { max, currency }, { spent }) =>
  exceeds(spent, max) && {
    code: "BUDGET_OVERSPENT",
    reason: `cannot spend, since ${budget} is overspent: ${spent} of ${max} ${currency}`,
  };

const fitsPerCall: Rule = ({ budget, max }, { max_per_call: most, currency }) =>
  most !== undefined &&
  exceeds(max, most) && {
    code: "BUDGET_PER_CALL_EXCEEDED",
    reason: `needs ${max} ${currency}, and ${budget} allows ${most} for one call`,
  };

const fitsInTotal: Rule = ({ budget, max }, limits, { spent, reserved }) =>
  exceeds(sum([spent, reserved, max]), limits.max) && {
    code: "BUDGET_EXCEEDED",
    reason: `needs ${max} ${limits.currency}, and ${budget} has ${spent} spent and ${reserved} reserved of ${limits.max}`,
  };

const tokensAreNotOverspent: Rule = ({ budget }, { max_tokens: most }, { tokensSpent }) =>
  most !== undefined &&
  tokensSpent > most && {
    code: "BUDGET_TOKENS_OVERSPENT",
    reason: `cannot spend, since ${budget} is overspent: ${tokensSpent} of ${most} tokens`,
  };

// A step with no `max_tokens` needs at least one token to be left.
const tokensFit: Rule = ({ budget, maxTokens = 1 }, { max_tokens: most }, { tokensSpent, tokensReserved }) =>
  most !== undefined &&
  tokensSpent + tokensReserved + maxTokens > most && {
    code: "BUDGET_TOKENS_EXCEEDED",
    reason: `needs tokens, and ${budget} has ${tokensSpent} spent and ${tokensReserved} reserved of ${most}`,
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
 * A call with no stated amount asks this of an empty budget, so that it is refused instead of reserving 0.
 */
const smallestAsk = "0.01";

/** What is neither spent nor reserved. It is negative if the budget is overspent. */
export function amountLeft({ max }: Limits, account: Account | undefined): Amount {
  const { spent, reserved } = account?.totals ?? noTotals;

  return difference(max, sum([spent, reserved]));
}

/**
 * A spend with no `max` takes what is left, up to `max_per_call`. What running calls hold (`running`) counts
 * as left, so the call waits for them to settle instead of starting with a small remainder.
 */
export function amountToReserve(
  { max }: Spend,
  limits: Limits,
  account: Account | undefined,
  running: Amount = "0",
): Amount {
  if (max !== undefined) return max;

  const amount = smaller(sum([amountLeft(limits, account), running]), limits.max_per_call);

  return exceeds(amount, "0") ? amount : smallestAsk;
}

/** Whether the refusal may go away once running calls settle. */
export function isLackOfRoom({ code }: BudgetRefusal): boolean {
  return code === "BUDGET_EXCEEDED" || code === "BUDGET_TOKENS_EXCEEDED";
}

/**
 * A step with no `max_tokens` reserves all tokens that are left, so two calls never count on the same ones.
 */
export function tokensToReserve({ maxTokens }: Spend, limits: Limits, account: Account | undefined): number {
  const { tokensSpent, tokensReserved } = account?.totals ?? noTotals;

  return (
    maxTokens ?? (limits.max_tokens === undefined ? 0 : limits.max_tokens - tokensSpent - tokensReserved)
  );
}

/**
 * Why a budget cannot reserve for one more attempt, or `undefined` if it can. Reaching a limit exactly is
 * allowed.
 */
export function refusalToReserve(
  spend: SizedSpend,
  limits: Limits,
  account: Account | undefined,
): BudgetRefusal | undefined {
  for (const rule of rules) {
    const refusal = rule(spend, limits, account?.totals ?? noTotals, account?.currency ?? limits.currency);
    if (refusal) return refusal;
  }

  return undefined;
}
