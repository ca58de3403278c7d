// Compares two agents on the cases that both have done, to see whether the challenger is as good, cheaper and
// about as fast.

import { groupedBy } from "../core/grouped.ts";
import { atMost, type Fraction, fromDecimal, mean, plus, ratio, times } from "./fraction.ts";
import { type Cost, currencyOf, type Trial } from "./trials.ts";

const thresholds = {
  cases: 2,
  acceptanceLoss: ratio(3, 100),
  costShare: ratio(9, 10),
  moreMs: 800,
} as const;

/** An agent's results. Each case has the same weight, however often it was run. */
export interface Measure {
  readonly cases: number;
  readonly acceptance: Fraction;
  /** The mean cost of a case, or `null` if the cost of any trial is unknown. */
  readonly cost: { readonly mean: Fraction; readonly currency: Cost["currency"] } | null;
  readonly p95Ms: number;
}

export type Shortfall = "too_few_cases" | "acceptance" | "cost_unknown" | "cost" | "time";

export interface Comparison {
  /** The results on the cases that both have done, or `undefined` if there are none. */
  readonly paired: { readonly baseline: Measure; readonly challenger: Measure } | undefined;
  readonly runs: readonly string[];
  /** The thresholds that the challenger misses. If there are none, it may become the default. */
  readonly shortfalls: readonly Shortfall[];
}

export function compare(baseline: readonly Trial[], challenger: readonly Trial[]): Comparison {
  const ours = sharing(baseline, challenger);
  const theirs = sharing(challenger, baseline);
  if (ours.length === 0) return { paired: undefined, runs: [], shortfalls: ["too_few_cases"] };

  const paired = { baseline: measure(ours), challenger: measure(theirs) };

  return {
    paired,
    runs: [...new Set([...ours, ...theirs].map(({ run }) => run))].sort(),
    shortfalls: [...shortfallsOf(paired.baseline, paired.challenger)],
  };
}

function* shortfallsOf(baseline: Measure, { cases, acceptance, cost, p95Ms }: Measure): Generator<Shortfall> {
  if (cases < thresholds.cases) yield "too_few_cases";
  if (!atMost(baseline.acceptance, plus(acceptance, thresholds.acceptanceLoss))) yield "acceptance";

  if (!cost || !baseline.cost || cost.currency !== baseline.cost.currency) yield "cost_unknown";
  else if (!atMost(cost.mean, times(baseline.cost.mean, thresholds.costShare))) yield "cost";

  if (p95Ms > baseline.p95Ms + thresholds.moreMs) yield "time";
}

/** Summarizes one agent's trials, of which there must be at least one. */
export function measure(trials: readonly Trial[]): Measure {
  const cases = [...groupedBy(trials, (trial) => trial.case).values()];
  const overCases = (figure: (trial: Trial) => Fraction): Fraction =>
    mean(cases.map((repeats) => mean(repeats.map(figure))));

  const currency = currencyOf(trials.map(({ cost }) => cost));
  const durations = trials.map(({ ms }) => ms).sort((a, b) => a - b);

  return {
    cases: cases.length,
    acceptance: overCases(({ passes, verdicts }) => ratio(passes, verdicts)),
    cost:
      currency === undefined
        ? null
        : { mean: overCases(({ cost }) => fromDecimal((cost as Cost).amount)), currency },
    p95Ms: durations[Math.ceil((durations.length * 95) / 100) - 1] as number,
  };
}

function sharing(trials: readonly Trial[], others: readonly Trial[]): Trial[] {
  const cases = new Set(others.map((trial) => trial.case));

  return trials.filter((trial) => cases.has(trial.case));
}
