import Big from "big.js";
import { noTokens, type Price } from "./price.ts";

/** What is left to use, or what a call may use at worst. */
export interface Share {
  readonly cost: Big;
  readonly tokens: number;
}

export interface Wish {
  /** An upper bound. */
  readonly input: number;
  readonly output: number;
  /** `undefined` if it is unknown, which leaves only the limit on tokens. */
  readonly price: Price | undefined;
}

/** The longest reply, up to the wish, with which a call cannot pass what is left. 0 if none fits. */
export function outputWithin(left: Share, wish: Wish): number {
  const fits = (output: number): boolean => {
    const worst = worstCase({ ...wish, output });
    return worst.tokens <= left.tokens && (!wish.price || worst.cost.lte(left.cost));
  };

  // Prices may have tiers, so the answer is searched for and not divided out.
  let [low, high] = [0, wish.output];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }

  return low;
}

/** All input at its dearest rate, and all output used. */
export function worstCase({ input, output, price }: Wish): Share {
  const costs = [{}, { cacheRead: input }, { cacheWrite: input }].map(
    (cached) => price?.of({ ...noTokens, input, output, ...cached }) ?? new Big(0),
  );

  return { cost: costs.reduce((most, cost) => (cost.gt(most) ? cost : most)), tokens: input + output };
}
