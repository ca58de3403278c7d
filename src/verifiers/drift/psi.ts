import { readLabels, readNumbers, type SampleSet, UnusableSamplesError } from "./columns.ts";
import type { Bin, Measurement } from "./report.ts";
import type { PsiProfile } from "./schema.ts";
import { chiSquareAbove, normalAbove, quantile } from "./statistics.ts";

type Counted = Pick<Bin, "lower" | "upper" | "categorical_value"> & { baseline: number; window: number };

const minValues = 100;
const epsilon = 1e-10;

/** Computes the population stability index (PSI) of one feature. */
export function measurePsi(
  profile: PsiProfile,
  feature: string,
  window: SampleSet,
  baseline: SampleSet,
): Measurement {
  const counted = profile.categorical_features?.includes(feature)
    ? countByLabel(readLabels(window, feature), readLabels(baseline, feature))
    : countByEdge(profile.binning_strategy, readNumbers(window, feature), readNumbers(baseline, feature));

  const sample = counted.reduce((sum, bin) => sum + bin.window, 0);
  const reference = counted.reduce((sum, bin) => sum + bin.baseline, 0);
  if (sample < minValues) return { lacking: `has ${sample} values, and Psi needs ${minValues}` };

  const bins = counted.map(({ baseline, window, ...bounds }, id) => ({
    bin: { id, ...bounds, proportion: baseline / reference },
    target_count: window,
    target_proportion: window / sample,
  }));
  const score = bins.reduce(
    (sum, { bin: { proportion: p }, target_proportion: q }) =>
      sum + (p - q) * Math.log((p + epsilon) / (q + epsilon)),
    0,
  );

  return {
    score,
    threshold: computeThreshold(profile.threshold, bins.length - 1, sample),
    evidence: { Psi: { sample, bins } },
  };
}

function computeThreshold(threshold: PsiProfile["threshold"], degrees: number, sample: number): number {
  switch (threshold.kind) {
    case "Fixed":
      return threshold.value;
    case "ChiSquare":
      return chiSquareAbove(threshold.alpha, degrees) / sample;
    case "Normal":
      return (degrees + normalAbove(threshold.alpha) * Math.sqrt(2 * degrees)) / sample;
  }
}

function countByLabel(window: readonly string[], baseline: readonly string[]): Counted[] {
  const createBin = (label: string | null): Counted => ({
    lower: null,
    upper: null,
    categorical_value: label,
    baseline: 0,
    window: 0,
  });
  const bins = new Map([...new Set(baseline)].sort().map((label) => [label, createBin(label)]));
  const unseen = createBin(null);

  for (const label of baseline) (bins.get(label) ?? unseen).baseline++;
  for (const label of window) (bins.get(label) ?? unseen).window++;

  return [...bins.values(), unseen];
}

function countByEdge(
  strategy: PsiProfile["binning_strategy"],
  window: readonly number[],
  baseline: readonly number[],
): Counted[] {
  const [reference, observed] = [Float64Array.from(baseline).sort(), Float64Array.from(window).sort()];
  const edges = computeEdges(strategy, reference);

  return Array.from({ length: strategy.n_bins }, (_, index) => {
    const [lower, upper] = [edges[index - 1], edges[index]];
    const countIn = (sorted: Float64Array): number =>
      countUpTo(sorted, upper ?? Infinity) - countUpTo(sorted, lower ?? -Infinity);

    return {
      lower: lower ?? "-inf",
      upper: upper ?? "inf",
      categorical_value: null,
      baseline: countIn(reference),
      window: countIn(observed),
    };
  });
}

function computeEdges({ kind, n_bins }: PsiProfile["binning_strategy"], sorted: Float64Array): number[] {
  const least = quantile(sorted, 0, 1);
  const width = (quantile(sorted, 1, 1) - least) / n_bins;
  if (!Number.isFinite(width))
    throw new UnusableSamplesError("the baseline's values are too large to compute with");

  return Array.from({ length: n_bins - 1 }, (_, index) =>
    kind === "Quantile" ? quantile(sorted, index + 1, n_bins) : least + width * (index + 1),
  );
}

function countUpTo(sorted: Float64Array, edge: number): number {
  let [low, high] = [0, sorted.length];

  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? Infinity) <= edge) low = middle + 1;
    else high = middle;
  }

  return low;
}
