import type { BudgetDetail, CallView, SpendingView, TotalsView } from "../../project/budget/views.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { budgetInWords, costInWords } from "./cost.ts";
import { marked, renderNext } from "./marks.ts";
import { type Cell, renderTable } from "./table.ts";
import { count, duration, moment } from "./units.ts";

const mostCalls = 50;

/** Stands for the run of the calls that belong to none. */
const judges = "judges";

export function renderSpending(view: SpendingView, style: Style): string[] {
  const cost = view.cost ? `cost ${costInWords(view.cost)}` : "has reported no cost";
  const title =
    view.run === judges
      ? "The project's workflow, as judges outside runs use it."
      : `Run ${view.run}: ${cost}.`;

  return [
    visible(`${title}${view.budgets.length === 0 ? " It has no budgets." : ""}`),
    ...view.budgets.flatMap((budget) => renderBudget(budget, view.run, style)),
    ...(view.judges ?? []).flatMap((budget) => renderBudget(budget, judges, style)),
    ...(view.next.length > 0 ? ["", ...renderNext(view.next, style)] : []),
  ];
}

/** After `budget set` or `budget settle`. */
export function renderChange(deed: string, view: SpendingView, style: Style): string[] {
  return [
    marked(
      "passed",
      `${deed} ${view.run === judges ? "for judges outside runs" : `in run ${view.run}`}.`,
      style,
    ),
    ...view.budgets.map((budget) => headlineOf(budget, view.run)),
    ...renderNext(view.next, style),
  ];
}

function headlineOf(budget: BudgetDetail, run: string): string {
  if (run === judges && budget.scope === "run") {
    const { id, spent, max, currency, unknown_calls: unknown } = budget;
    const open = unknown > 0 ? `, with ${count(unknown, "call")} unknown` : "";

    return visible(
      `Judges outside runs have spent ${spent} ${currency} of ${id}${open} (at most ${max} for each command or execution)`,
    );
  }

  const terms = [
    budget.period !== null && `all runs in ${budget.period}, UTC`,
    budget.max_per_call !== null && `at most ${budget.max_per_call} a call`,
  ].filter(Boolean);

  return visible(budgetInWords(budget) + (terms.length > 0 ? ` (${terms.join("; ")})` : ""));
}

function renderBudget(budget: BudgetDetail, run: string, style: Style): string[] {
  const totals = ["SPENT", "RESERVED", "TOKENS", "UNKNOWN CALLS"];
  const table = (head: readonly string[], rows: readonly Cell[][]): string[] =>
    rows.length > 0 ? ["", ...renderTable(head, rows, style)] : [];

  const recent = budget.calls.length - mostCalls;
  const shown = budget.calls.filter(({ status }, index) => index >= recent || status !== "settled");
  const hidden = budget.calls.length - shown.length;

  return [
    "",
    style.paint("bold", headlineOf(budget, run)),
    ...table(
      ["STEP", ...totals],
      budget.by_step.map((row) => totalsRow(row.step, row)),
    ),
    ...table(
      ["AGENT", ...totals],
      budget.by_agent.map((row) => totalsRow(row.agent, row)),
    ),
    ...table(
      ["ATTEMPT", "STEP", "AGENT", "COST", "TOKENS", "STARTED", "TOOK", "OF RUN"],
      shown.map((call) => callRow(call, run)),
    ),
    ...(hidden > 0 ? [`--json also lists the earlier settled calls: ${hidden}.`] : []),
  ];
}

function totalsRow(name: string, totals: TotalsView): Cell[] {
  const { spent, reserved, tokens_spent, tokens_reserved, unknown_calls } = totals;
  const paid = unknown_calls > 0 && spent === "0.00" ? "unknown" : spent;
  const used = tokens_spent === 0 && tokens_reserved && unknown_calls > 0 ? "unknown" : tokens_spent;

  return cells([name, paid, reserved, used, unknown_calls || null]);
}

function callRow(call: CallView, run: string): Cell[] {
  const { attempt, step, agent, cost, tokens, status, started_at: started, ended_at: ended } = call;
  const used = tokens ?? (status === "unknown" ? status : null);
  const took = ended && duration(Math.max(0, Date.parse(ended) - Date.parse(started)));

  return cells([
    attempt,
    step,
    agent,
    cost ?? status,
    used,
    moment(started),
    took,
    call.run === run ? null : call.run.replace(/^judges-.*/, judges),
  ]);
}

function cells(values: readonly (string | number | null | undefined)[]): Cell[] {
  return values.map((value) => ({ text: String(value ?? "") }));
}
