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
  const [ours, theirs] = [partsOf(version), partsOf(current)];
  const byRelease = compareAll(ours.release, theirs.release);
  if (byRelease !== 0) return byRelease > 0;

  if (ours.preview.length === 0 || theirs.preview.length === 0) return ours.preview.length === 0;
  return compareAll(ours.preview, theirs.preview) >= 0;
}

function partsOf(version: string): { release: string[]; preview: string[] } {
  const [, release = "", preview] = /^([^-+]+)(?:-([^+]+))?/.exec(version) ?? [];

  return { release: release.split("."), preview: preview?.split(".") ?? [] };
}

function compareAll(ours: readonly string[], theirs: readonly string[]): number {
  const orders = ours.slice(0, theirs.length).map((part, index) => compare(part, theirs[index] ?? ""));

  return orders.find((order) => order !== 0) ?? ours.length - theirs.length;
}

function compare(ours: string, theirs: string): number {
  const [oursIsNumber, theirsIsNumber] = [/^\d+$/.test(ours), /^\d+$/.test(theirs)];
  if (oursIsNumber && theirsIsNumber) return Number(BigInt(ours) - BigInt(theirs));
  if (oursIsNumber || theirsIsNumber) return oursIsNumber ? -1 : 1;

  return Number(ours > theirs) - Number(ours < theirs);
}
