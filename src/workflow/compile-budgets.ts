import type { Limits, Spend } from "../budgets/limits.ts";
import { amountFrom } from "../budgets/money.ts";
import type { StepDocument, WorkflowDocument } from "./schema.ts";

export function compileBudgets({ budgets = {} }: WorkflowDocument): ReadonlyMap<string, Limits> {
  return new Map(
    Object.entries(budgets).map(([id, budget]) => [
      id,
      {
        max: amountFrom(budget.max) ?? "0.00",
        currency: budget.currency.toUpperCase(),
        max_per_call: amountFrom(budget.max_per_call),
        max_tokens: budget.max_tokens,
        scope: budget.scope ?? "run",
      },
    ]),
  );
}

export function compileSpend(
  spend: NonNullable<StepDocument["spend"]>,
  budgets: ReadonlyMap<string, Limits>,
): Spend {
  return {
    budget: spend.budget,
    max: amountFrom(spend.max) ?? "0.00",
    currency: spend.currency?.toUpperCase() ?? budgets.get(spend.budget)?.currency ?? "",
    maxTokens: spend.max_tokens,
  };
}
