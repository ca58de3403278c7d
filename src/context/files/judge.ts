import type { Digest } from "../../core/digest.ts";
import { type Named, named, type ParsedId, slugOf } from "./frame-id.ts";
import type { Outline } from "./passage.ts";

export interface Judgement {
  readonly status: "valid" | "stale" | "gone" | "unknown";
  readonly replacement_digest?: Digest;
}

export type Judge = (id: string, held: ParsedId, digest: Digest) => Judgement;

const valid: Judgement = { status: "valid" };

/** Judges held frames against one file as it is now. */
export function judgeOf(path: string, outline: Outline): Judge {
  const passages = named(path, outline.passages);
  const byId = new Map(passages.map((passage) => [passage.id, passage]));

  return (id, held, digest) => {
    const same = byId.get(id);
    if (same) return same.digest === digest ? valid : staleFor(same);

    // If there are fewer copies than there were, the one that was cited may be the one that changed.
    const copies = passages.filter((passage) => passage.digest === digest);
    if (copies.length >= held.copies) return valid;
    if (!held.hasTwin && copies.some(({ section }) => section === held.section)) return valid;

    const others = passages.filter((passage) => passage.digest !== digest);
    const neighbours = others.filter(({ section }) => section === held.section);

    if (hasSection(outline, held.section)) {
      return staleFor(neighbours.length === 1 ? neighbours[0] : closest(neighbours, held.lead));
    }

    // Its heading may have been reworded in the same edit.
    const moved = others.find(({ opening }) => held.lead.every((word, at) => opening[at] === word));

    return moved && held.lead.length > 0 ? staleFor(moved) : { status: "gone" };
  };
}

function staleFor(passage: Named | undefined): Judgement {
  return passage ? { status: "stale", replacement_digest: passage.digest } : { status: "stale" };
}

/** Only the innermost heading counts, since those above it may have been reworded. */
function hasSection({ headings }: Outline, section: string): boolean {
  const innermost = section.split("/").at(-1);

  return section === "" || headings.some((heading) => slugOf(heading) === innermost);
}

/** The one passage whose opening has the most words of the lead, and at least half of them. */
function closest(passages: readonly Named[], lead: readonly string[]): Named | undefined {
  const [best, second] = passages
    .map((passage) => ({ passage, shared: lead.filter((word) => passage.opening.includes(word)).length }))
    .sort((a, b) => b.shared - a.shared);

  return best && best.shared * 2 >= lead.length && best.shared !== second?.shared ? best.passage : undefined;
}
