import type { BudgetView } from "../../project/budget/views.ts";
import type { Cost } from "../../project/views.ts";
import { count } from "./units.ts";

/** An unknown cost is called unknown, and is in no amount. */
export function costInWords({ spent, estimated, unknown_calls: unknown }: Cost): string {
  // A card that asks no model costs nothing in no currency, which beside other costs would only mislead.
  const isAlone = spent.length === 1 && unknown === 0;
  const amounts = spent.flatMap(({ amount, currency }) => {
    if (currency !== null) return [`${amount} ${currency}`];
    if (amount === "0.00" && !isAlone) return [];

    return [spent.length > 1 ? `${amount} in no stated currency` : amount];
  });
  if (amounts.length === 0) return unknown > 1 ? `unknown for ${unknown} calls` : "unknown";

  const known = `${estimated ? "about " : ""}${amounts.join(" and ")}`;

  return unknown > 0 ? `${known}, and unknown for ${count(unknown, "call")}` : known;
}

export function budgetInWords(budget: BudgetView): string {
  const { id, spent, max, currency, reserved, unknown_calls: unknown, max_tokens: tokens } = budget;
  const parts = [
    `${id} has spent ${spent} of ${max} ${currency}`,
    reserved !== "0.00" && `${reserved} reserved`,
    tokens !== undefined && `${budget.tokens_spent} of ${tokens} tokens`,
    budget.tokens_reserved && `${count(budget.tokens_reserved, "token")} reserved`,
    unknown > 0 && `${count(unknown, "call")} unknown`,
  ];

  return parts.filter(Boolean).join(", ");
}
