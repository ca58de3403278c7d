// Turns token counts into money, using the workflow's own price or a bundled price list.

import type { PriceCalculation } from "@pydantic/genai-prices";
import Big from "big.js";
import { formatAmount, parseAmount } from "../budgets/money.ts";
import type { Usage } from "../budgets/usage.ts";
import { withDoubles } from "../core/exact-json.ts";
import type { AgentDocument } from "../workflow/schema.ts";
import type { TokenUsage } from "./model.ts";

export interface Price {
  readonly basis: "exact" | "estimated";
  /** `undefined` means the currency of the step's budget. */
  readonly currency: string | undefined;
  computeCost(tokens: TokenUsage): Big;
}

export interface PriceQuery {
  readonly model?: string;
  readonly baseUrl?: string;
  /**
   * Whether the tokens are the sum of many requests. Higher rates for long prompts depend on the input of a
   * single request, so they must not be applied to such a sum.
   */
  readonly isSummed?: boolean;
}

/** A prompt of this many tokens is charged at the base rate by every listed model. */
const shortPromptTokens = 64_000;

export const noTokens: TokenUsage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/**
 * The price stated in the workflow, or else the price library's. The library bundles its data and uses no
 * network.
 */
export async function findPrice(
  stated: AgentDocument["price"],
  model: PriceQuery,
): Promise<Price | undefined> {
  if (stated) return createStatedPrice(stated);

  const listing = await findPriceCalculator(model);
  if (!listing) return undefined;

  const total = (tokens: TokenUsage): number => {
    // Split a sum into short prompts. Dividing by a power of two causes no rounding error.
    const shares = model.isSummed
      ? 2 ** Math.ceil(Math.log2(1 + countTotalInput(tokens) / shortPromptTokens))
      : 1;

    return listing(divideTokens(tokens, shares)).total_price * shares;
  };

  // The library uses floating point. Rounding to 12 places removes its noise, which is far below a token's
  // price.
  return {
    basis: "estimated",
    currency: "USD",
    computeCost: (tokens) => new Big(total(tokens)).round(12),
  };
}

export async function findContextWindow(model: PriceQuery): Promise<number | undefined> {
  return (await findPriceCalculator(model))?.(noTokens).model.context_window;
}

export function priceTokens(price: Price | undefined, tokens: TokenUsage | undefined): Usage {
  const counts = { input_tokens: tokens?.input, output_tokens: tokens?.output };
  if (!price || !tokens) return { basis: "unknown", ...counts };

  return {
    basis: price.basis,
    cost: formatAmount(price.computeCost(tokens)),
    currency: price.currency,
    ...counts,
  };
}

/**
 * Validates token counts that a program reported. No real turn has an empty prompt, so zero input means
 * unknown.
 */
export function parseTokenUsage(counts: Partial<Record<keyof TokenUsage, unknown>>): TokenUsage | undefined {
  const { input, output, cacheRead, cacheWrite } = withDoubles(counts);
  const tokens = { input, output, cacheRead: cacheRead ?? 0, cacheWrite: cacheWrite ?? 0 } as TokenUsage;
  const whole = Object.values(tokens).every((count) => Number.isSafeInteger(count) && count >= 0);

  return whole && tokens.input > 0 ? tokens : undefined;
}

function createStatedPrice(price: NonNullable<AgentDocument["price"]>): Price {
  const at = (rate: string | number, count: number): Big => new Big(parseAmount(rate) as string).times(count);

  return {
    basis: "exact",
    currency: price.currency?.toUpperCase(),
    computeCost: (tokens) =>
      at(price.input, countTotalInput(tokens) - tokens.cacheRead - tokens.cacheWrite)
        .plus(at(price.cache_read ?? price.input, tokens.cacheRead))
        .plus(at(price.cache_write ?? price.input, tokens.cacheWrite))
        .plus(at(price.output, tokens.output))
        .times("1e-6"),
  };
}

/**
 * Input including cached tokens. If a server reports more cached tokens than input, it has counted them
 * separately.
 */
function countTotalInput({ input, cacheRead, cacheWrite }: TokenUsage): number {
  return input < cacheRead + cacheWrite ? input + cacheRead + cacheWrite : input;
}

function divideTokens({ input, output, cacheRead, cacheWrite }: TokenUsage, shares: number): TokenUsage {
  return {
    input: input / shares,
    output: output / shares,
    cacheRead: cacheRead / shares,
    cacheWrite: cacheWrite / shares,
  };
}

type PriceCalculator = (tokens: TokenUsage) => PriceCalculation;

async function findPriceCalculator({ model, baseUrl }: PriceQuery): Promise<PriceCalculator | undefined> {
  if (model === undefined) return undefined;

  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const provider = baseUrl === undefined ? undefined : findProvider({ providerApiUrl: baseUrl });
  const options = { providerId: provider?.id, timestamp: new Date() };

  const listing = (tokens: TokenUsage): PriceCalculation | null =>
    calcPrice(
      {
        input_tokens: countTotalInput(tokens),
        output_tokens: tokens.output,
        cache_read_tokens: tokens.cacheRead,
        cache_write_tokens: tokens.cacheWrite,
      },
      model,
      options,
    );

  // A model that is listed without rates would otherwise appear to be free.
  return listing({ ...noTokens, input: 1000, output: 1000 })?.total_price
    ? (listing as PriceCalculator)
    : undefined;
}
