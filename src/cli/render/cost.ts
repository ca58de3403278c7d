// Formats a cost or a budget as one phrase.
import type { BudgetView } from "../../project/budget/views.ts";
import type { Cost } from "../../project/views.ts";
import { formatCount } from "./units.ts";

/** Calls of unknown cost are named as unknown, and never counted as zero. */
export function formatCost({ spent, estimated, unknown_calls: unknown }: Cost): string {
  // A card that asks no model reports 0.00 with no currency. That is shown only when there is no other cost.
  const isAlone = spent.length === 1 && unknown === 0;
  const amounts = spent.flatMap(({ amount, currency }) => {
    if (currency !== null) return [`${amount} ${currency}`];
    if (amount === "0.00" && !isAlone) return [];

    return [spent.length > 1 ? `${amount} in no stated currency` : amount];
  });
  if (amounts.length === 0) return unknown > 1 ? `unknown for ${unknown} calls` : "unknown";

  const known = `${estimated ? "about " : ""}${amounts.join(" and ")}`;

  return unknown > 0 ? `${known}, and unknown for ${formatCount(unknown, "call")}` : known;
}

export function formatBudget(budget: BudgetView): string {
  const { id, spent, max, currency, reserved, unknown_calls: unknown, max_tokens: tokens } = budget;
  const parts = [
    `${id} has spent ${spent} of ${max} ${currency}`,
    reserved !== "0.00" && `${reserved} reserved`,
    tokens !== undefined && `${budget.tokens_spent} of ${tokens} tokens`,
    budget.tokens_reserved && `${formatCount(budget.tokens_reserved, "token")} reserved`,
    unknown > 0 && `${formatCount(unknown, "call")} unknown`,
  ];

  return parts.filter(Boolean).join(", ");
}
