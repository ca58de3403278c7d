import { isJudgeCall } from "../../budgets/judges.ts";
import { type Call, isUnknown } from "../../budgets/ledger.ts";
import { periodOf } from "../../budgets/limits.ts";
import { changedLimitsOf, limitsOf } from "../../journal/spending.ts";
import { adviceForBudgets, adviceForUnknown } from "../budget/advice.ts";
import { detailView } from "../budget/detail.ts";
import {
  adviceForJudges,
  isAboutJudges,
  judgeDetail,
  judgeSpending,
  readProjectCalls,
} from "../budget/judges.ts";
import { abandonedCalls, budgetView, costOfRun, type Watched } from "../budget/totals.ts";
import type { BudgetDetail, SpendingView } from "../budget/views.ts";
import { formatNextSteps, type NextStep } from "../runs/next-steps.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";
import { withWriter } from "./status.ts";

/** A run's budgets: their limits, and what was spent, is reserved and is unknown. */
export async function spending(ws: Workspace, choice: RunChoice = {}): Promise<SpendingView> {
  if (await isAboutJudges(ws, choice)) return judgeSpending(ws);

  const { store, state, project, driven } = await withWriter(await selectRun(ws, choice));
  const watched = { state, project, driven, at: new Date().toISOString() };

  // A shared budget's totals include every tenant's calls, but a tenant sees only its own listed.
  const own = ws.tenant === undefined ? undefined : new Set(await store.journals());

  const inProject = state.plan.budgets.size > 0 ? await readProjectCalls(store, project) : [];
  const visible = inProject.filter((call) => own?.has(call.run) ?? true);
  const judges = [...state.plan.budgets]
    .flatMap(([id, limits]) =>
      limits.scope === "run" ? [judgeDetail(id, changedLimitsOf(project, id, limits), visible)] : [],
    )
    .filter(({ calls }) => calls.length > 0);

  const starving = state.starved.size > 0 && state.status !== "cancelled";
  const advice: NextStep[] = [
    ...adviceForUnknown([...state.book.calls()]),
    ...(starving ? [...adviceForBudgets(watched), { command: "resume" } as const] : []),
  ];

  return {
    run: state.run,
    budgets: Array.from(state.plan.budgets.keys(), (id) => detailOf(watched, id, visible)),
    ...(judges.length > 0 && { judges }),
    cost: costOfRun(state, driven),
    next: [
      ...adviceForJudges(visible),
      ...(await formatNextSteps(
        store,
        state.run,
        advice.filter(({ command }) => command !== "budget"),
      )),
    ],
  };
}

function detailOf(watched: Watched, id: string, inProject: readonly Call[]): BudgetDetail {
  const { state, project, at } = watched;
  const limits = limitsOf(state, project, id);
  const period = periodOf(limits, at);
  const abandoned = new Set(abandonedCalls(watched).map(({ attempt }) => attempt));

  const calls = (limits.scope === "run" ? [...state.book.calls()] : inProject)
    .filter((call) => call.budget === id && call.period === period)
    .map((call) =>
      call.run === state.run && abandoned.has(call.attempt)
        ? { ...call, charge: { cost: null, tokens: null } }
        : call,
    );

  const view = budgetView(watched, id);
  const lost = calls.filter((call) => isJudgeCall(call) && isUnknown(call) && !call.endedAt).length;

  return detailView({ ...view, unknown_calls: view.unknown_calls + lost }, limits, period, calls);
}
