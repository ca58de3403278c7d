import type { Verifier } from "../card/verifier.ts";
import type { RequirementResult, VerdictName } from "../result.ts";

/** Combines the outcomes of a card's requirements into its verdict, under the card's `decide` rule. */
export function decideVerdict(
  rule: Verifier["decide"],
  results: readonly Pick<RequirementResult, "outcome">[],
): VerdictName {
  const count = { passed: 0, failed: 0, inconclusive: 0, not_applicable: 0 };
  for (const { outcome } of results) count[outcome] += 1;

  const counted = results.length - count.not_applicable;
  if (counted === 0) return "inconclusive";
  if (count.passed / counted >= (rule === "all" ? 1 : rule.passRate)) return "passed";
  if (rule === "all" && count.failed > 0) return "failed";

  return count.inconclusive > 0 ? "inconclusive" : "failed";
}
