// How the bindings of one version of an owner carry over to the next.

import parseVersion from "semver/functions/parse.js";
import { computeJsonDigest } from "../../core/digest.ts";
import type { DeclaredBinding } from "../../verifiers/card/binding.ts";

/**
 * Each binding's `line`: a key that stays the same across its owner's versions. It is made of the occurrence, the
 * Verifier's name and the kind of trigger. Bindings that share all three are matched in order.
 */
export function computeLines(owner: string, bindings: readonly DeclaredBinding[]): readonly string[] {
  const counts = new Map<string, number>();

  return bindings.map(({ occurrence, verifier, trigger }) => {
    const job = [owner, occurrence, verifier.space, verifier.name, trigger?.kind].join(" ");
    counts.set(job, (counts.get(job) ?? 0) + 1);

    return computeJsonDigest([job, counts.get(job)]);
  });
}

/**
 * Whether `version` replaces `current`, by semver precedence. Of two that differ only in build metadata, the later
 * registration wins.
 */
export function takesOver(version: string, current: string): boolean {
  const [ours, theirs] = [parseVersion(version, { loose: true }), parseVersion(current, { loose: true })];
  if (ours && theirs) return ours.compare(theirs) >= 0;

  // A card's version may be one that the library refuses, such as `1.0.0-a..b`.
  return version.localeCompare(current, "en", { numeric: true }) >= 0;
}
