import type { Limits } from "../../budgets/limits.ts";
import type { Amount } from "../../budgets/money.ts";
import type { Cost } from "../../journal/cost.ts";

export interface TotalsView {
  readonly spent: Amount;
  /** Held by calls that are running, or whose cost is unknown. */
  readonly reserved: Amount;
  readonly unknown_calls: number;
  /** These two only if the budget has `max_tokens`. */
  readonly tokens_spent?: number;
  readonly tokens_reserved?: number;
}

/** A budget in the view of a run. A shared one shows the current period, across runs. */
export interface BudgetView extends TotalsView {
  readonly id: string;
  readonly currency: string;
  readonly max: Amount;
  readonly max_tokens?: number;
}

/** What `budget`, `budget set` and `budget settle` give. */
export interface SpendingView {
  /** `judges` in the view of the calls that belong to no run. */
  readonly run: string;
  readonly budgets: readonly BudgetDetail[];
  /** What judges outside runs have spent of the budgets of scope `run`, if anything. Each execution had the whole limit. */
  readonly judges?: readonly BudgetDetail[];
  /** Of the run, with the steps that have no budget. */
  readonly cost: Cost | null;
  readonly next: readonly string[];
}

export interface BudgetDetail extends BudgetView {
  readonly max_per_call: Amount | null;
  readonly scope: Limits["scope"];
  /** The UTC day or month of a shared budget. */
  readonly period: string | null;
  readonly by_step: readonly (TotalsView & { readonly step: string })[];
  readonly by_agent: readonly (TotalsView & { readonly agent: string })[];
  readonly calls: readonly CallView[];
}

export interface CallView {
  readonly run: string;
  /** Counts the attempts of its run. */
  readonly attempt: number;
  readonly step: string;
  readonly agent: string | null;
  readonly status: "running" | "settled" | "unknown";
  /** What it reserved when it started. */
  readonly max: Amount;
  readonly cost: Amount | null;
  readonly tokens: number | null;
  readonly started_at: string;
  readonly ended_at: string | null;
}
