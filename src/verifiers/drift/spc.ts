import { readNumbers, type SampleSet, UnusableSamplesError } from "./columns.ts";
import type { Chart, Measurement } from "./report.ts";
import { c4, mean, sampleDeviation } from "./statistics.ts";

const minSubgroups = 20;

/**
 * Statistical process control: the X-bar and S charts of one feature, over subgroups of `size` consecutive
 * rows.
 */
export function measureSpc(
  size: number,
  feature: string,
  window: SampleSet,
  baseline: SampleSet,
): Measurement {
  const observed = splitSubgroups(window, feature, size);
  const reference = splitSubgroups(baseline, feature, size);
  if (reference.length < minSubgroups) {
    throw new UnusableSamplesError(
      `the baseline has ${reference.length} subgroups of ${size}, and Spc needs ${minSubgroups}`,
    );
  }

  const centre = mean(reference.map(mean));
  const deviation = mean(reference.map(sampleDeviation));
  const bias = c4(size);
  const meanReach = (3 * deviation) / (bias * Math.sqrt(size));
  const deviationReach = (3 * deviation * Math.sqrt(1 - bias ** 2)) / bias;

  const x_bar = buildChart(observed.map(mean), centre, centre - meanReach, centre + meanReach);
  const s = buildChart(
    observed.map(sampleDeviation),
    deviation,
    Math.max(0, deviation - deviationReach),
    deviation + deviationReach,
  );

  return {
    score: x_bar.signals + s.signals,
    threshold: 0,
    evidence: { Spc: { subgroup_size: size, subgroups: observed.length, x_bar, s } },
  };
}

function splitSubgroups(source: SampleSet, feature: string, size: number): (readonly number[])[] {
  const values = readNumbers(source, feature);
  if (values.length % size !== 0) {
    throw new UnusableSamplesError(
      `the ${source.name} has ${values.length} rows, which do not divide into subgroups of ${size}`,
    );
  }

  return Array.from({ length: values.length / size }, (_, index) =>
    values.slice(index * size, (index + 1) * size),
  );
}

function buildChart(points: readonly number[], center: number, lower: number, upper: number): Chart {
  if (![lower, upper, ...points].every(Number.isFinite))
    throw new UnusableSamplesError("the values are too large to compute with");

  return { center, lower, upper, signals: points.filter((point) => point < lower || point > upper).length };
}
