// Works out how long a model's reply may be without the call exceeding a budget.

import Big from "big.js";
import { noTokens, type Price } from "./price.ts";

/** An amount of money and tokens: either what remains, or the most that a call could use. */
export interface CostAndTokens {
  readonly cost: Big;
  readonly tokens: number;
}

/** The most input and output tokens that a call could use, and their price. */
export interface CallBounds {
  /** An upper bound, because the exact count is not known before the call. */
  readonly input: number;
  readonly output: number;
  /** `undefined` if the price is unknown. Then only the token limit applies. */
  readonly price: Price | undefined;
}

/**
 * The most output tokens, up to the number requested, that keep a call within what is left. 0 if none fit.
 */
export function findAffordableOutput(left: CostAndTokens, bounds: CallBounds): number {
  const fits = (output: number): boolean => {
    const worst = computeWorstCase({ ...bounds, output });
    return worst.tokens <= left.tokens && (!bounds.price || worst.cost.lte(left.cost));
  };

  // Prices may be tiered, so this is a binary search and not a division.
  let [low, high] = [0, bounds.output];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }

  return low;
}

/** What the call uses if all input is charged at the highest rate and the reply is as long as allowed. */
export function computeWorstCase({ input, output, price }: CallBounds): CostAndTokens {
  const costs = [{}, { cacheRead: input }, { cacheWrite: input }].map(
    (cached) => price?.computeCost({ ...noTokens, input, output, ...cached }) ?? new Big(0),
  );

  return { cost: costs.reduce((most, cost) => (cost.gt(most) ? cost : most)), tokens: input + output };
}
