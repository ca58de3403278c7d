// Drift checks compare a window of recent samples with a baseline, one feature at a time. The methods are
// pure functions of the samples.

import { formatList } from "../../core/words.ts";
import type { Samples } from "../evidence.ts";
import type { VerdictName } from "../result.ts";
import { readNumbers, type SampleSet, UnusableSamplesError } from "./columns.ts";
import { measurePsi } from "./psi.ts";
import type { DriftReport, DriftVerdict, FeatureReport, Measurement } from "./report.ts";
import type { DriftCheck } from "./schema.ts";
import { measureSpc } from "./spc.ts";
import { mean } from "./statistics.ts";

export interface DriftJudgement {
  readonly outcome: VerdictName;
  readonly reason: string;
  readonly report: DriftReport;
}

const outcomes = { Drift: "failed", Inconclusive: "inconclusive", NoDrift: "passed" } as const;

export function judgeDrift(
  check: DriftCheck,
  window: Samples,
  baseline: Samples | undefined,
): DriftJudgement {
  const { method, signal, profile } = check;
  const features = signal.kind === "Metric" ? [signal.name] : signal.features;

  try {
    const judged = features.map((feature) =>
      judge(
        feature,
        measure(
          profile,
          feature,
          { name: "window", samples: window },
          { name: "baseline", samples: baseline },
        ),
      ),
    );
    const having = (verdict: DriftVerdict): string[] =>
      judged.filter(({ report }) => report.verdict === verdict).map(({ words }) => words);
    const verdict =
      (["Drift", "Inconclusive"] as const).find((worst) => having(worst).length > 0) ?? "NoDrift";

    return {
      outcome: outcomes[verdict],
      reason: formatList(having(verdict)),
      report: {
        method,
        features: Object.fromEntries(judged.map(({ report }) => [report.feature, report])),
        verdict,
      },
    };
  } catch (error) {
    if (!(error instanceof UnusableSamplesError)) throw error;

    return {
      outcome: "inconclusive",
      reason: error.message,
      report: { method, features: {}, verdict: "Inconclusive" },
    };
  }
}

function measure(
  profile: DriftCheck["profile"],
  feature: string,
  window: SampleSet,
  baseline: SampleSet,
): Measurement {
  switch (profile.kind) {
    case "Psi":
      return measurePsi(profile, feature, window, baseline);
    case "Spc":
      return measureSpc(profile.sample_size, feature, window, baseline);
    case "Custom":
      return {
        score: Math.abs(mean(readNumbers(window, feature)) - profile.baseline_value),
        threshold: profile.alert_threshold,
      };
  }
}

function judge(feature: string, measurement: Measurement): { report: FeatureReport; words: string } {
  if ("lacking" in measurement) {
    return {
      report: { feature, score: null, threshold: null, verdict: "Inconclusive" },
      words: `${feature} ${measurement.lacking}`,
    };
  }

  const { score, threshold, evidence } = measurement;
  if (!Number.isFinite(score + threshold))
    throw new UnusableSamplesError(`the values of ${feature} are too large to compute with`);

  const drifted = score > threshold;
  const figures = `score ${Number(score.toPrecision(6))}, threshold ${Number(threshold.toPrecision(6))}`;

  return {
    report: {
      feature,
      score,
      threshold,
      verdict: drifted ? "Drift" : "NoDrift",
      ...(evidence && { evidence }),
    },
    words: `${feature} ${drifted ? "drifted" : "did not drift"} (${figures})`,
  };
}
