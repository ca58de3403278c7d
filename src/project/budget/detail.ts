import {
  addCallToTotals,
  type BudgetCall,
  type BudgetTotals,
  emptyTotals,
  hasUnknownUsage,
} from "../../budgets/ledger.ts";
import type { BudgetLimits } from "../../budgets/limits.ts";
import { buildTotalsView } from "./totals.ts";
import type { BudgetDetail, BudgetView, CallView } from "./views.ts";

/** A budget's totals with its calls, one by one and added up by step and by agent. */
export function buildBudgetDetail(
  view: BudgetView,
  limits: BudgetLimits,
  period: string | undefined,
  calls: readonly BudgetCall[],
): BudgetDetail {
  return {
    ...view,
    max_per_call: limits.max_per_call ?? null,
    scope: limits.scope,
    period: period ?? null,
    by_step: groupTotals(calls, "step").map(([step, totals]) => ({
      step,
      ...buildTotalsView(totals, limits),
    })),
    by_agent: groupTotals(calls, "agent").map(([agent, totals]) => ({
      agent,
      ...buildTotalsView(totals, limits),
    })),
    calls: calls.map(buildCallView),
  };
}

function groupTotals(
  calls: readonly BudgetCall[],
  member: "step" | "agent",
): readonly [string, BudgetTotals][] {
  const totals = new Map<string, BudgetTotals>();

  for (const call of calls) {
    const key = call[member];
    if (key !== undefined) totals.set(key, addCallToTotals(totals.get(key) ?? emptyTotals, call));
  }

  return [...totals];
}

function buildCallView(call: BudgetCall): CallView {
  const { run, attempt, step, agent, amount, charge, startedAt, endedAt } = call;

  return {
    run,
    attempt,
    step,
    agent: agent ?? null,
    status: hasUnknownUsage(call) ? "unknown" : charge ? "settled" : "running",
    max: amount,
    cost: charge?.cost ?? null,
    tokens: charge?.tokens ?? null,
    started_at: startedAt,
    ended_at: endedAt ?? null,
  };
}
