import type { Json } from "../../core/json.ts";
import type { Comparison } from "../card/verifier.ts";
import { type Comparer, type ComparisonResult, prepareComparer } from "../operators/compare.ts";

const prepared = new WeakMap<Comparison, Promise<Comparer>>();

/** Returns the comparer for a check. It is prepared once, however many cases the card judges. */
export function getComparer(comparison: Comparison): Promise<Comparer> {
  const comparer = prepared.get(comparison) ?? prepareComparer(comparison.operator, comparison.expected);
  prepared.set(comparison, comparer);

  return comparer;
}

/** Passes if every item passes. If any item cannot be compared, the whole check is inconclusive. */
export function compareEach(compare: Comparer, actual: Json, path: string): ComparisonResult {
  if (!Array.isArray(actual)) return { outcome: "inconclusive", reason: `${path} is no array`, actual };

  let failure: string | undefined;
  let failures = 0;

  for (const [index, item] of actual.entries()) {
    const { outcome, reason } = compare(item, true);
    if (outcome === "inconclusive") return { outcome, reason: `item ${index}: ${reason}`, actual };
    if (outcome === "passed") continue;

    failure ??= `item ${index}: ${reason}`;
    failures += 1;
  }

  if (failure)
    return { outcome: "failed", reason: `${failures} of ${actual.length} failed; ${failure}`, actual };

  return {
    outcome: "passed",
    reason: actual.length > 0 ? `all ${actual.length} passed` : "there are no items",
    actual,
  };
}
