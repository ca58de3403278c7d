import type { PriceCalculation } from "@pydantic/genai-prices";
import Big from "big.js";
import { amountFrom, spelled } from "../budgets/money.ts";
import type { Usage } from "../budgets/usage.ts";
import { withDoubles } from "../core/exact-json.ts";
import type { AgentDocument } from "../workflow/schema.ts";
import type { TokenUsage } from "./model.ts";

export interface Price {
  readonly basis: "exact" | "estimated";
  /** `undefined`: that of the step's budget. */
  readonly currency: string | undefined;
  of(tokens: TokenUsage): Big;
}

export interface Model {
  readonly model?: string;
  readonly baseUrl?: string;
  /** The tokens are the sum of many requests. The dearer rates for a long prompt go by one request's input. */
  readonly isSummed?: boolean;
}

/** Below the input at which any listed model gets dearer. */
const shortPrompt = 64_000;

export const noTokens: TokenUsage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** The agent's own price, else the library's, which ships with its data and asks no server. */
export async function priceOf(stated: AgentDocument["price"], model: Model): Promise<Price | undefined> {
  if (stated) return statedPrice(stated);

  const listing = await listingOf(model);
  if (!listing) return undefined;

  const total = (tokens: TokenUsage): number => {
    // A power of two divides with no error.
    const shares = model.isSummed ? 2 ** Math.ceil(Math.log2(1 + wholeInput(tokens) / shortPrompt)) : 1;

    return listing(shareOf(tokens, shares)).total_price * shares;
  };

  // The library counts in binary fractions, whose noise lies far below a token's price.
  return {
    basis: "estimated",
    currency: "USD",
    of: (tokens) => new Big(total(tokens)).round(12),
  };
}

export async function contextWindowOf(model: Model): Promise<number | undefined> {
  return (await listingOf(model))?.(noTokens).model.context_window;
}

export function usageAt(price: Price | undefined, tokens: TokenUsage | undefined): Usage {
  const counts = { input_tokens: tokens?.input, output_tokens: tokens?.output };
  if (!price || !tokens) return { basis: "unknown", ...counts };

  return { basis: price.basis, cost: spelled(price.of(tokens)), currency: price.currency, ...counts };
}

/** Counts as a program gave them. No real turn has an empty prompt, so zeros say that it does not know. */
export function tokensFrom(counts: Partial<Record<keyof TokenUsage, unknown>>): TokenUsage | undefined {
  const { input, output, cacheRead, cacheWrite } = withDoubles(counts);
  const tokens = { input, output, cacheRead: cacheRead ?? 0, cacheWrite: cacheWrite ?? 0 } as TokenUsage;
  const whole = Object.values(tokens).every((count) => Number.isSafeInteger(count) && count >= 0);

  return whole && tokens.input > 0 ? tokens : undefined;
}

function statedPrice(price: NonNullable<AgentDocument["price"]>): Price {
  const at = (rate: string | number, count: number): Big => new Big(amountFrom(rate) as string).times(count);

  return {
    basis: "exact",
    currency: price.currency?.toUpperCase(),
    of: (tokens) =>
      at(price.input, wholeInput(tokens) - tokens.cacheRead - tokens.cacheWrite)
        .plus(at(price.cache_read ?? price.input, tokens.cacheRead))
        .plus(at(price.cache_write ?? price.input, tokens.cacheWrite))
        .plus(at(price.output, tokens.output))
        .times("1e-6"),
  };
}

/** A server that reports more cached tokens than input has left them out of its input. */
function wholeInput({ input, cacheRead, cacheWrite }: TokenUsage): number {
  return input < cacheRead + cacheWrite ? input + cacheRead + cacheWrite : input;
}

function shareOf({ input, output, cacheRead, cacheWrite }: TokenUsage, shares: number): TokenUsage {
  return {
    input: input / shares,
    output: output / shares,
    cacheRead: cacheRead / shares,
    cacheWrite: cacheWrite / shares,
  };
}

type Listing = (tokens: TokenUsage) => PriceCalculation;

async function listingOf({ model, baseUrl }: Model): Promise<Listing | undefined> {
  if (model === undefined) return undefined;

  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const provider = baseUrl === undefined ? undefined : findProvider({ providerApiUrl: baseUrl });
  const options = { providerId: provider?.id, timestamp: new Date() };

  const listing = (tokens: TokenUsage): PriceCalculation | null =>
    calcPrice(
      {
        input_tokens: wholeInput(tokens),
        output_tokens: tokens.output,
        cache_read_tokens: tokens.cacheRead,
        cache_write_tokens: tokens.cacheWrite,
      },
      model,
      options,
    );

  // A model that is listed with no rates would come out as free.
  return listing({ ...noTokens, input: 1000, output: 1000 })?.total_price ? (listing as Listing) : undefined;
}
