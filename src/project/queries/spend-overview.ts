// Summarizes the shared budgets and the cost of recent runs, for the spend page.

import type { BudgetDetail } from "../budget/views.ts";
import type { Workspace } from "../workspace.ts";
import { getSpending } from "./budget.ts";
import { listRuns } from "./runs.ts";
import type { SpendOverview } from "./views.ts";

const recentRuns = 50;

export async function getSpendOverview(ws: Workspace): Promise<SpendOverview> {
  const shared = new Map<string, BudgetDetail>();
  const runs: SpendOverview["runs"][number][] = [];

  for (const summary of await listRuns(ws, { limit: recentRuns })) {
    const spent = summary.status === "broken" ? undefined : await getSpending(ws, { run: summary.run });
    runs.push({ ...summary, cost: spent?.cost ?? null });

    for (const budget of spent?.budgets ?? []) {
      const key = `${budget.id}/${budget.period}`;
      if (budget.scope !== "run" && !shared.has(key)) shared.set(key, budget);
    }
  }

  return { budgets: [...shared.values()], runs };
}
