import { type Amount, sum } from "../budgets/money.ts";
import type { Attempt, RunState } from "./state.ts";

/** What some attempts cost, as far as that is known. */
export interface Cost {
  /** One for each currency. That is `null` where neither a budget nor the report names one. */
  readonly spent: readonly { readonly amount: Amount; readonly currency: string | null }[];
  /** Some of it comes from a price list, and not from whoever charges it. */
  readonly estimated: boolean;
  /** These are in no amount above. */
  readonly unknown_calls: number;
}

/** Counts the attempts that reserved, used an agent or reported usage. `null` if there is none. */
export function costSoFar(state: RunState, attempts: readonly Attempt[]): Cost | null {
  const amounts = new Map<string | null, Amount>();
  let estimated = false;
  let unknown = 0;

  for (const { intent, observation } of attempts) {
    const call = state.book.call(state.run, intent.attempt);
    const usage = observation?.usage;
    if (observation?.kind === "no_start" || !(call || usage || intent.choice)) continue;

    const amount = call ? call.charge?.cost : usage?.basis === "unknown" ? null : usage?.cost;
    if (amount === undefined || amount === null) {
      unknown += 1;
      continue;
    }

    const currency = (call ?? usage)?.currency ?? null;
    amounts.set(currency, sum([amounts.get(currency) ?? "0", amount]));
    estimated ||= usage?.basis === "estimated";
  }

  if (amounts.size + unknown === 0) return null;

  return {
    spent: Array.from(amounts, ([currency, amount]) => ({ amount, currency })),
    estimated,
    unknown_calls: unknown,
  };
}
