import parseVersion from "semver/functions/parse.js";
import { digestOfJson } from "../../core/digest.ts";
import type { DeclaredBinding } from "../../verifiers/card/binding.ts";

/**
 * For each binding, what it shares with those of the owner's other versions that do the same job: the
 * occurrence, the Verifier's name and the kind of trigger. Several that are alike pair up in order.
 */
export function linesOf(owner: string, bindings: readonly DeclaredBinding[]): readonly string[] {
  const counts = new Map<string, number>();

  return bindings.map(({ occurrence, verifier, trigger }) => {
    const job = [owner, occurrence, verifier.space, verifier.name, trigger?.kind].join(" ");
    counts.set(job, (counts.get(job) ?? 0) + 1);

    return digestOfJson([job, counts.get(job)]);
  });
}

/** By the precedence of semantic versions. Of two that differ only in their build, the later one wins. */
export function takesOver(version: string, current: string): boolean {
  const [ours, theirs] = [parseVersion(version, { loose: true }), parseVersion(current, { loose: true })];
  if (ours && theirs) return ours.compare(theirs) >= 0;

  // A card's version may be one that the library refuses, such as `1.0.0-a..b`.
  return version.localeCompare(current, "en", { numeric: true }) >= 0;
}
