// The types of a drift check's report, as it appears in results.

export type DriftVerdict = "NoDrift" | "Drift" | "Inconclusive";

export type DriftReport = {
  readonly method: "Psi" | "Spc" | "Custom";
  readonly features: Readonly<Record<string, FeatureReport>>;
  readonly verdict: DriftVerdict;
};

export type FeatureReport = {
  readonly feature: string;
  readonly score: number | null;
  readonly threshold: number | null;
  readonly verdict: DriftVerdict;
  readonly evidence?: { readonly Psi: PsiEvidence } | { readonly Spc: SpcEvidence };
};

export type PsiEvidence = {
  readonly sample: number;
  readonly bins: readonly {
    readonly bin: Bin;
    readonly target_count: number;
    readonly target_proportion: number;
  }[];
};

/**
 * A numeric bin covers (lower, upper]. The bin for labels that the baseline lacks has no edges and no
 * label.
 */
export type Bin = {
  readonly id: number;
  readonly lower: number | "-inf" | null;
  readonly upper: number | "inf" | null;
  readonly categorical_value: string | null;
  /** The bin's share of the baseline. */
  readonly proportion: number;
};

export type SpcEvidence = {
  readonly subgroup_size: number;
  readonly subgroups: number;
  readonly x_bar: Chart;
  readonly s: Chart;
};

export type Chart = {
  readonly center: number;
  readonly lower: number;
  readonly upper: number;
  /** How many subgroups of the window lie strictly outside the limits. */
  readonly signals: number;
};

/** The result of a method for one feature: its score, or why it has too little data. */
export type Measurement =
  | { readonly score: number; readonly threshold: number; readonly evidence?: FeatureReport["evidence"] }
  | { readonly lacking: string };
