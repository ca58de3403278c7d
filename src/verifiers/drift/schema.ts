// The schema of a drift check in a card.

import { z } from "zod";
import { formatList } from "../../core/words.ts";

const name = z.string().min(1);
const alpha = z.number().gt(0).lt(1);

const cardRef = () =>
  z.strictObject({
    kind: name,
    name,
    version: name,
    space: name.optional(),
    uid: name.optional(),
  });

const signal = z.lazy(() =>
  z.discriminatedUnion("kind", [
    z.strictObject({
      kind: z.literal("Distribution"),
      baseline_ref: z.union([name, cardRef()]),
      features: z.array(name).min(1),
    }),
    z.strictObject({ kind: z.literal("Metric"), name }),
  ]),
);

const psi = () =>
  z.strictObject({
    kind: z.literal("Psi"),
    binning_strategy: z.strictObject({
      kind: z.enum(["EqualWidth", "Quantile"]),
      n_bins: z.int().min(2).max(1000),
    }),
    threshold: z.discriminatedUnion("kind", [
      z.strictObject({ kind: z.literal("Fixed"), value: z.number().min(0) }),
      z.strictObject({ kind: z.literal("ChiSquare"), alpha }),
      z.strictObject({ kind: z.literal("Normal"), alpha }),
    ]),
    categorical_features: z.array(name).optional(),
  });

const spc = () => z.strictObject({ kind: z.literal("Spc"), sample_size: z.int().min(2) });

const custom = () =>
  z.strictObject({
    kind: z.literal("Custom"),
    metric_name: name,
    baseline_value: z.number(),
    alert_threshold: z.number().min(0),
  });

/**
 * The members of a drift check other than `kind` and `on`. The card's schema spreads them into its own
 * object.
 */
export const driftCheckShape = {
  method: z.enum(["Psi", "Spc", "Custom"]),
  signal,
  condition: z.strictObject({ kind: z.literal("Statistical") }),
  profile: z.lazy(() => z.discriminatedUnion("kind", [psi(), spc(), custom()])),
};

export type DriftCheck = z.infer<z.ZodObject<typeof driftCheckShape>>;
export type PsiProfile = z.infer<ReturnType<typeof psi>>;

/** Says how a check's members contradict each other or the `features` of its slot. */
export function checkDrift(check: DriftCheck, features: readonly string[]): string | undefined {
  const { method, signal, profile } = check;
  if (profile.kind !== method) return `the profile is of kind ${profile.kind}, but the method is ${method}`;

  const needed = method === "Custom" ? "Metric" : "Distribution";
  if (signal.kind !== needed) return `the method ${method} needs a signal of kind ${needed}`;

  const watched = signal.kind === "Metric" ? [signal.name] : signal.features;
  const unknown = watched.find((feature) => !features.includes(feature));
  if (unknown) return `${unknown} is not a feature of the slot, which has ${formatList(features)}`;
  if (new Set(watched).size < watched.length) return "the signal lists a feature twice";

  if (profile.kind === "Custom" && profile.metric_name !== watched[0]) {
    return `metric_name is ${profile.metric_name}, but the signal names ${watched[0]}`;
  }

  const categorical = profile.kind === "Psi" ? profile.categorical_features : undefined;
  const stray = categorical?.find((feature) => !watched.includes(feature));

  return stray && `the categorical feature ${stray} is not among the signal's features`;
}
