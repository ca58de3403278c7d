import type { Digest } from "../../core/digest.ts";
import { assignIds, type IdentifiedPassage, type ParsedFrameId, slugify } from "./frame-id.ts";
import type { FileOutline } from "./passage.ts";

export interface FrameVerdict {
  readonly status: "valid" | "stale" | "gone" | "unknown";
  readonly replacement_digest?: Digest;
}

export type FileFrameJudge = (id: string, held: ParsedFrameId, digest: Digest) => FrameVerdict;

const valid: FrameVerdict = { status: "valid" };

/**
 * Returns a function that says whether a stored frame is valid, stale or gone in this version of its file.
 */
export function createFrameJudge(path: string, outline: FileOutline): FileFrameJudge {
  const passages = assignIds(path, outline.passages);
  const byId = new Map(passages.map((passage) => [passage.id, passage]));

  return (id, held, digest) => {
    const same = byId.get(id);
    if (same) return same.digest === digest ? valid : markStale(same);

    // The text still exists under another id. But if there are fewer copies than before, the cited copy may
    // be the one that was edited.
    const copies = passages.filter((passage) => passage.digest === digest);
    if (copies.length >= held.copies) return valid;
    if (!held.hasTwin && copies.some(({ section }) => section === held.section)) return valid;

    const others = passages.filter((passage) => passage.digest !== digest);
    const neighbours = others.filter(({ section }) => section === held.section);

    if (hasSection(outline, held.section)) {
      return markStale(neighbours.length === 1 ? neighbours[0] : findClosestPassage(neighbours, held.lead));
    }

    // The section is gone, but its heading may only have been reworded, so look for the passage elsewhere.
    const moved = others.find(({ opening }) => held.lead.every((word, at) => opening[at] === word));

    return moved && held.lead.length > 0 ? markStale(moved) : { status: "gone" };
  };
}

function markStale(passage: IdentifiedPassage | undefined): FrameVerdict {
  return passage ? { status: "stale", replacement_digest: passage.digest } : { status: "stale" };
}

/** Only the innermost heading is compared, because the outer ones may have been reworded. */
function hasSection({ headings }: FileOutline, section: string): boolean {
  const innermost = section.split("/").at(-1);

  return section === "" || headings.some((heading) => slugify(heading) === innermost);
}

/**
 * The passage whose opening shares the most words with the lead. It must share at least half, with no tie.
 */
function findClosestPassage(
  passages: readonly IdentifiedPassage[],
  lead: readonly string[],
): IdentifiedPassage | undefined {
  const [best, second] = passages
    .map((passage) => ({ passage, shared: lead.filter((word) => passage.opening.includes(word)).length }))
    .sort((a, b) => b.shared - a.shared);

  return best && best.shared * 2 >= lead.length && best.shared !== second?.shared ? best.passage : undefined;
}
