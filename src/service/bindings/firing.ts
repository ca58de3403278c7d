// When a verdict fires a binding's operators, and the facts that their templates can use.

import { formatList } from "../../core/words.ts";
import type { OperatorFacts } from "../../verifiers/card/binding.ts";
import type { CardRef, Outcome, VerdictName, VerificationResult } from "../../verifiers/result.ts";

const maxSummaryLength = 500;

/** A failed verdict fires the operators. For a group, a change of verdict does. */
export function shouldFire(
  verdict: VerdictName,
  group: { readonly previous: string | undefined } | undefined,
): boolean {
  return group ? group.previous !== undefined && group.previous !== verdict : verdict === "failed";
}

export function buildFacts(
  { execution_id, verifier, subject, outcome }: VerificationResult,
  binding: { readonly id: string; readonly card_uid: string; readonly verifier_uid: string },
  now: number,
): Omit<OperatorFacts, "dispatch_id"> {
  const features = outcome.requirements.flatMap(({ detail }) => Object.values(detail?.drift.features ?? {}));
  const countFeatures = (found: typeof features): string =>
    String(new Set(found.map(({ feature }) => feature)).size);

  return {
    execution_id,
    // An execution has one result, which is found by the same id.
    result_id: execution_id,
    binding_id: binding.id,
    verifier_ref: formatRef(verifier),
    verifier_card_uid: binding.verifier_uid,
    subject_ref: formatRef(subject),
    subject_uid: binding.card_uid,
    verdict: outcome.verdict,
    completed_at: new Date(now).toISOString(),
    summary: [...summarize(outcome)].slice(0, maxSummaryLength).join(""),
    "drift.drifted_features": countFeatures(features.filter(({ verdict }) => verdict === "Drift")),
    "drift.total_features": countFeatures(features),
  };
}

function formatRef({ space = "default", name, version }: CardRef): string {
  return `${space}/${name}@${version}`;
}

function summarize({ verdict, requirements }: Outcome): string {
  const deciding = requirements.filter(({ outcome }) => outcome === verdict);
  const count = `${deciding.length} of ${requirements.length} requirements ${verdict}`;
  if (verdict === "passed" || deciding.length === 0) return count;

  return `${count}: ${formatList(
    deciding.map(({ id, reason }) => `${id} (${reason.slice(0, maxSummaryLength)})`),
    3,
  )}`;
}
