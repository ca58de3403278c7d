import { expect, it } from "vitest";
import { judgeDrift } from "./judge.ts";
import { checkDrift } from "./schema.ts";
import { c4, chiSquareAbove } from "./statistics.ts";

// The figures come from NumPy and SciPy 1.17 on the same series: linspace, quantile, digitize(right=True),
// std(ddof=1), chi2.isf, norm.isf and gammaln. The Quantile score is from Python's exact fractions, because
// a value lies on the edge 60.1, which NumPy rounds down.
const baseline = Array.from({ length: 200 }, (_, i) => ((i * 37) % 101) + ((i * i) % 7) / 8);
const window = Array.from({ length: 120 }, (_, i) => ((i * 53) % 89) * 1.1 + 15);

const near = (figure) => expect.closeTo(figure, 8);
const signal = { kind: "Distribution", features: ["x"] };
const judge = (profile, values, reference) =>
  judgeDrift(
    { method: profile.kind, signal, profile },
    new Map([["x", values]]),
    reference && new Map([["x", reference]]),
  );
const psi = (kind = "Quantile", threshold = { kind: "Fixed", value: 0.25 }) => ({
  kind: "Psi",
  binning_strategy: { kind, n_bins: 5 },
  threshold,
});
const spc = (sample_size) => ({ kind: "Spc", sample_size });

it.each([
  ["EqualWidth", "ChiSquare", 0.283989591043696, 0.07906440863984297, 20.1, [6, 24, 25, 24, 41]],
  ["Quantile", "Normal", 0.2841494206849338, 0.07210290512255581, 19.95, [6, 25, 24, 24, 41]],
])("scores Psi over %s bins against a %s threshold", (bins, kind, score, threshold, edge, counts) => {
  const { outcome, report } = judge(psi(bins, { kind, alpha: 0.05 }), window, baseline);

  expect(outcome).toBe("failed");
  expect(report.features.x).toMatchObject({
    score: near(score),
    threshold: near(threshold),
    verdict: "Drift",
  });
  expect(report.features.x.evidence.Psi.bins.map((bin) => bin.target_count)).toEqual(counts);
  expect(report.features.x.evidence.Psi.bins[0].bin).toMatchObject({
    id: 0,
    lower: "-inf",
    upper: near(edge),
    categorical_value: null,
  });
  expect(judge(psi(bins), baseline, baseline).outcome).toBe("passed");
});

it("takes 1 and '1' for one label, and keeps a bin for unseen ones", () => {
  const labels = [...Array(60).fill("1"), ...Array(30).fill("b"), ...Array(10).fill("new")];
  const { x } = judge({ ...psi(), categorical_features: ["x"] }, labels, [1, "b"]).report.features;

  expect(x.score).toEqual(near(2.1927238641972346));
  expect(x.evidence.Psi.bins.map(({ bin }) => bin.categorical_value)).toEqual(["1", "b", null]);
});

it("draws both control charts and counts the subgroups outside them", () => {
  const { x } = judge(spc(10), [...baseline.slice(0, 10), ...Array(10).fill(90)], baseline).report.features;

  expect(x).toMatchObject({ score: 2, threshold: 0, verdict: "Drift" });
  expect(x.evidence.Spc).toEqual({
    subgroup_size: 10,
    subgroups: 2,
    x_bar: {
      center: near(50.294375),
      lower: near(20.574306576256333),
      upper: near(80.01444342374367),
      signals: 1,
    },
    s: {
      center: near(30.471180676718568),
      lower: near(8.644843269333553),
      upper: near(52.29751808410359),
      signals: 1,
    },
  });
  expect(judge(spc(5), baseline, baseline).report.features.x.evidence.Spc.s.lower).toBe(0);
});

it("has exact constants at the extremes", () => {
  expect([c4(2), c4(1000)]).toEqual([0.7978845608028655, 0.9997497811012311].map(near));
  expect([chiSquareAbove(0.001, 999), chiSquareAbove(1e-12, 9), chiSquareAbove(0.99, 2)]).toEqual(
    [1142.8479838910355, 76.0059251419943, 0.020100671707002887].map(near),
  );
});

it("lets a Custom mean reach its threshold, but not pass it", () => {
  const custom = { kind: "Custom", baseline_value: 10, alert_threshold: 2 };

  expect([judge(custom, [11, 13]).outcome, judge(custom, [7, 8]).outcome]).toEqual(["passed", "failed"]);
});

it.each([
  ["is missing", psi(), [...window, null], baseline],
  ["not finite", psi(), [...window, Infinity], baseline],
  ["not a number", psi(), [...window, "1"], baseline],
  ["no values", psi(), [], baseline],
  ["no baseline", psi(), window, undefined],
  ["do not divide", spc(5), window.slice(1), baseline],
  ["Spc needs 20", spc(20), window, baseline],
])("is inconclusive with no features, saying: %s", (words, profile, values, reference) => {
  expect(judge(profile, values, reference)).toEqual({
    outcome: "inconclusive",
    reason: expect.stringContaining(words),
    report: { method: profile.kind, features: {}, verdict: "Inconclusive" },
  });
});

it("needs 100 values for Psi", () => {
  expect(judge(psi(), window.slice(0, 99), baseline).report.features.x).toEqual({
    feature: "x",
    score: null,
    threshold: null,
    verdict: "Inconclusive",
  });
});

it("refuses a check whose members disagree", () => {
  expect(checkDrift({ method: "Psi", signal, profile: psi() }, ["x"])).toBeUndefined();
  expect(checkDrift({ method: "Psi", signal, profile: psi() }, ["y"])).toContain("not a feature");
  expect(checkDrift({ method: "Spc", signal, profile: psi() }, ["x"])).toContain("the method is Spc");
});
