// The JSON that `proviso strategy` prints, and the functions that build it.

import { parseAmount } from "../../../budgets/money.ts";
import type { Envelope } from "../../../journal/events.ts";
import type { StrategyFact, StrategySource } from "../../../journal/strategy.ts";
import type { AgentMetrics, Shortfall } from "../../../routing/compare.ts";
import { formatRounded } from "../../../routing/fraction.ts";
import type { ChallengerComparison } from "../../../routing/propose.ts";

export interface StrategyView {
  readonly tasks: readonly TaskView[];
  /** The runs that were left out because their journal is broken. */
  readonly broken: readonly string[];
}

export interface TaskView {
  readonly kind: string;
  readonly step: string;
  readonly agents: readonly ({ readonly agent: string } & MeasureView)[];
  readonly comparisons: readonly ComparisonView[];
  readonly proposal: string | null;
  /** The last adoption or revocation. */
  readonly default: DefaultView | null;
}

export interface MeasureView {
  readonly cases: number;
  readonly acceptance: number;
  /** The mean for a case. `null` is unknown. */
  readonly cost: string | null;
  readonly currency: string | null;
  readonly p95_ms: number;
}

export interface ComparisonView {
  readonly agent: string;
  readonly baseline: string;
  readonly paired: { readonly agent: MeasureView; readonly baseline: MeasureView } | null;
  readonly shortfalls: readonly Shortfall[];
}

export interface DefaultView {
  readonly kind: string;
  readonly step: string;
  readonly agent: string;
  readonly revoked: boolean;
  readonly revision: number;
  readonly source: StrategySource;
  readonly by: string;
  readonly at: string;
}

export function buildMeasureView({ cases, acceptance, cost, p95Ms }: AgentMetrics): MeasureView {
  return {
    cases,
    acceptance: Number(formatRounded(acceptance, 4)),
    cost: (cost && parseAmount(formatRounded(cost.mean, 8))) ?? null,
    currency: cost?.currency ?? null,
    p95_ms: p95Ms,
  };
}

export function buildComparisonView({
  agent,
  baseline,
  paired,
  shortfalls,
}: ChallengerComparison): ComparisonView {
  return {
    agent,
    baseline,
    paired: paired
      ? { agent: buildMeasureView(paired.challenger), baseline: buildMeasureView(paired.baseline) }
      : null,
    shortfalls,
  };
}

export function buildDefaultView(event: StrategyFact & Envelope): DefaultView {
  const { type, kind, step, agent, revision, source, actor: by, at } = event;

  return { kind, step, agent, revoked: type === "strategy_revoked", revision, source, by, at };
}
