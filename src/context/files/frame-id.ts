// Gives each passage an id that survives edits elsewhere in its file.

import { computeDigest, type Digest } from "../../core/digest.ts";
import { getOrCompute } from "../../core/memoize.ts";
import type { Passage } from "./passage.ts";
import { splitWords } from "./terms.ts";

// An id is `PATH#SECTION:LEAD`. The lead is the passage's opening words, as many as are needed to tell it
// from the others in its section, so position does not matter. While a passage exists, a new one that opens
// the same way gets a longer lead, so a stored id never comes to mean other text. `~K` is added for the Kth
// identical passage in a section, and `*N` if the file has N identical passages.
const idPattern = /^(.+)#([^#:]*):([^#:~*]*)(~\d+)?(?:\*(\d+))?$/s;

const usualLeadWords = 3;
const maxLeadWords = 12;

export interface IdentifiedPassage extends Passage {
  readonly id: string;
  readonly digest: Digest;
  readonly section: string;
  readonly opening: readonly string[];
}

export interface ParsedFrameId {
  readonly path: string;
  readonly section: string;
  readonly lead: readonly string[];
  readonly hasTwin: boolean;
  readonly copies: number;
}

export function parseFrameId(id: string): ParsedFrameId | undefined {
  const [, path, section = "", lead = "", twin, copies = "1"] = idPattern.exec(id) ?? [];
  if (path === undefined) return undefined;

  const words = lead.replace(/\..*/s, "").split("-").filter(Boolean);

  return { path, section, lead: words, hasTwin: twin !== undefined, copies: Math.max(1, Number(copies)) };
}

export function slugify(heading: string): string {
  return splitWords(heading).slice(0, maxLeadWords).join("-");
}

/** Gives each passage of a file a unique id. */
export function assignIds(path: string, passages: readonly Passage[]): IdentifiedPassage[] {
  const sections = new Map<readonly string[], string>();
  const all = passages.map((passage) => ({
    ...passage,
    digest: computeDigest(passage.text),
    section: getOrCompute(sections, passage.trail, (trail) => trail.map(slugify).join("/")),
    opening: splitWords(passage.text.slice(0, 160)).slice(0, maxLeadWords),
  }));

  const leads = computeLeads([...new Map(all.map((one) => [one.section + one.digest, one])).values()]);
  const copies = countOccurrences(all.map(({ digest }) => digest));
  const twins = countOccurrences(all.map(({ section, digest }) => section + digest));
  const seen = new Map<string, number>();

  return all.map((one) => {
    const key = one.section + one.digest;
    seen.set(key, (seen.get(key) ?? 0) + 1);

    const twin = twins.get(key) === 1 ? "" : `~${seen.get(key)}`;
    const count = copies.get(one.digest) === 1 ? "" : `*${copies.get(one.digest)}`;

    return { ...one, id: `${path}#${leads.get(key)}${twin}${count}` };
  });
}

/**
 * Computes each passage's `SECTION:LEAD`, keyed by section and digest. Each round adds a word to the leads
 * that are not yet unique.
 */
function computeLeads(distinct: readonly Omit<IdentifiedPassage, "id">[]): Map<string, string> {
  const leads = new Map<string, string>();
  let pending = distinct;

  for (let length = 1; pending.length > 0; length++) {
    const prefixes = pending.map(
      ({ section, opening }) => `${section}:${opening.slice(0, length).join("-")}`,
    );
    const counts = countOccurrences(prefixes);

    pending = pending.filter(({ section, digest, opening }, at) => {
      const prefix = prefixes[at] as string;
      const isUnique = counts.get(prefix) === 1;
      if (length < opening.length && (!isUnique || length < computeMinLeadLength(opening))) return true;

      leads.set(section + digest, isUnique && opening.length > 0 ? prefix : `${prefix}.${digest.slice(-16)}`);
      return false;
    });
  }

  return leads;
}

/**
 * The minimum number of words in a lead. It stops before a number if it can, because edits often change
 * numbers.
 */
function computeMinLeadLength(opening: readonly string[]): number {
  const number = opening.findIndex((word, at) => at > 0 && /^\d/.test(word));

  return number < 0 ? usualLeadWords : Math.min(number, usualLeadWords);
}

function countOccurrences(keys: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);

  return counts;
}
