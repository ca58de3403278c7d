import { type Call, isUnknown, noTotals, type Totals, withCall } from "../../budgets/book.ts";
import { periodOf } from "../../budgets/limits.ts";
import { bookOf, limitsOf } from "../../journal/spending.ts";
import { spell } from "../advice.ts";
import { type RunChoice, selectRun } from "../select.ts";
import { withWriter } from "../status.ts";
import type { Workspace } from "../workspace.ts";
import { adviceForBudgets, adviceForUnknown } from "./advice.ts";
import { abandonedCalls, budgetView, costOfRun, totalsView, type Watched } from "./totals.ts";
import type { BudgetDetail, CallView, SpendingView } from "./views.ts";

/** A run's budgets: their limits, and what was spent, is reserved and is unknown. */
export async function spending(ws: Workspace, choice: RunChoice = {}): Promise<SpendingView> {
  const { store, state, project, driven } = await withWriter(await selectRun(ws, choice));
  const watched = { state, project, driven, at: new Date().toISOString() };

  // A shared budget's totals are everyone's, but a tenant sees only its own calls.
  const own = ws.tenant === undefined ? undefined : new Set(await store.journals());

  const starving = state.starved.size > 0 && state.status !== "cancelled";
  const advice = [
    ...adviceForUnknown([...state.book.calls()]),
    ...(starving ? [...adviceForBudgets(watched), "resume"] : []),
  ];

  return {
    run: state.run,
    budgets: Array.from(state.plan.budgets.keys(), (id) => detailOf(watched, id, own)),
    cost: costOfRun(state, driven),
    next: await spell(
      store,
      state.run,
      advice.filter((command) => command !== "budget"),
    ),
  };
}

function detailOf(watched: Watched, id: string, runs: ReadonlySet<string> | undefined): BudgetDetail {
  const { state, project, at } = watched;
  const limits = limitsOf(state, project, id);
  const period = periodOf(limits, at);
  const abandoned = new Set(abandonedCalls(watched).map(({ attempt }) => attempt));

  const calls = [...bookOf(state, project, limits).calls()]
    .filter((call) => call.budget === id && call.period === period && (runs?.has(call.run) ?? true))
    .map((call) =>
      call.run === state.run && abandoned.has(call.attempt)
        ? { ...call, charge: { cost: null, tokens: null } }
        : call,
    );

  return {
    ...budgetView(watched, id),
    max_per_call: limits.max_per_call ?? null,
    scope: limits.scope,
    period: period ?? null,
    by_step: totalsBy(calls, "step").map(([step, totals]) => ({ step, ...totalsView(totals, limits) })),
    by_agent: totalsBy(calls, "agent").map(([agent, totals]) => ({ agent, ...totalsView(totals, limits) })),
    calls: calls.map(callView),
  };
}

function totalsBy(calls: readonly Call[], member: "step" | "agent"): readonly [string, Totals][] {
  const totals = new Map<string, Totals>();

  for (const call of calls) {
    const key = call[member];
    if (key !== undefined) totals.set(key, withCall(totals.get(key) ?? noTotals, call));
  }

  return [...totals];
}

function callView(call: Call): CallView {
  const { run, attempt, step, agent, amount, charge, startedAt, endedAt } = call;

  return {
    run,
    attempt,
    step,
    agent: agent ?? null,
    status: isUnknown(call) ? "unknown" : charge ? "settled" : "running",
    max: amount,
    cost: charge?.cost ?? null,
    tokens: charge?.tokens ?? null,
    started_at: startedAt,
    ended_at: endedAt ?? null,
  };
}
