// Compares two agents on the cases that both have done, to see whether the challenger is as good, cheaper and
// about as fast.

import { groupBy } from "../core/group-by.ts";
import { add, type Fraction, fromDecimal, isAtMost, mean, multiply, ratio } from "./fraction.ts";
import { findCommonCurrency, type Trial, type TrialCost } from "./trials.ts";

const thresholds = {
  cases: 2,
  acceptanceLoss: ratio(3, 100),
  costShare: ratio(9, 10),
  moreMs: 800,
} as const;

/** An agent's results. Each case has the same weight, however often it was run. */
export interface AgentMetrics {
  readonly cases: number;
  readonly acceptance: Fraction;
  /** The mean cost of a case, or `null` if the cost of any trial is unknown. */
  readonly cost: { readonly mean: Fraction; readonly currency: TrialCost["currency"] } | null;
  readonly p95Ms: number;
}

export type Shortfall = "too_few_cases" | "acceptance" | "cost_unknown" | "cost" | "time";

export interface AgentComparison {
  /** The results on the cases that both have done, or `undefined` if there are none. */
  readonly paired: { readonly baseline: AgentMetrics; readonly challenger: AgentMetrics } | undefined;
  readonly runs: readonly string[];
  /** The thresholds that the challenger misses. If there are none, it may become the default. */
  readonly shortfalls: readonly Shortfall[];
}

export function compareAgents(baseline: readonly Trial[], challenger: readonly Trial[]): AgentComparison {
  const baselineTrials = filterSharedCases(baseline, challenger);
  const challengerTrials = filterSharedCases(challenger, baseline);
  if (baselineTrials.length === 0) return { paired: undefined, runs: [], shortfalls: ["too_few_cases"] };

  const paired = { baseline: measureTrials(baselineTrials), challenger: measureTrials(challengerTrials) };

  return {
    paired,
    runs: [...new Set([...baselineTrials, ...challengerTrials].map(({ run }) => run))].sort(),
    shortfalls: [...findShortfalls(paired.baseline, paired.challenger)],
  };
}

function* findShortfalls(
  baseline: AgentMetrics,
  { cases, acceptance, cost, p95Ms }: AgentMetrics,
): Generator<Shortfall> {
  if (cases < thresholds.cases) yield "too_few_cases";
  if (!isAtMost(baseline.acceptance, add(acceptance, thresholds.acceptanceLoss))) yield "acceptance";

  if (!cost || !baseline.cost || cost.currency !== baseline.cost.currency) yield "cost_unknown";
  else if (!isAtMost(cost.mean, multiply(baseline.cost.mean, thresholds.costShare))) yield "cost";

  if (p95Ms > baseline.p95Ms + thresholds.moreMs) yield "time";
}

/** Summarizes one agent's trials, of which there must be at least one. */
export function measureTrials(trials: readonly Trial[]): AgentMetrics {
  const cases = [...groupBy(trials, (trial) => trial.case).values()];
  const overCases = (figure: (trial: Trial) => Fraction): Fraction =>
    mean(cases.map((repeats) => mean(repeats.map(figure))));

  const currency = findCommonCurrency(trials.map(({ cost }) => cost));
  const durations = trials.map(({ ms }) => ms).sort((a, b) => a - b);

  return {
    cases: cases.length,
    acceptance: overCases(({ passes, verdicts }) => ratio(passes, verdicts)),
    cost:
      currency === undefined
        ? null
        : { mean: overCases(({ cost }) => fromDecimal((cost as TrialCost).amount)), currency },
    p95Ms: durations[Math.ceil((durations.length * 95) / 100) - 1] as number,
  };
}

function filterSharedCases(trials: readonly Trial[], others: readonly Trial[]): Trial[] {
  const cases = new Set(others.map((trial) => trial.case));

  return trials.filter((trial) => cases.has(trial.case));
}
