import { type Digest, digestOf } from "../../core/digest.ts";
import { remembered } from "../../subjects/memo.ts";
import type { Passage } from "./passage.ts";
import { wordsOf } from "./terms.ts";

// An id is `PATH#SECTION:LEAD`, where the lead is the passage's opening words: as many as tell it from
// the others in its section. Position plays no part. And while a passage stands, another that opens
// alike must take a longer lead, so an id that a host holds never passes to other text.
// `~K` follows for the Kth of equal passages in a section, and `*N` if the file has N equal ones.
const shape = /^(.+)#([^#:]*):([^#:~*]*)(~\d+)?(?:\*(\d+))?$/s;

const usualLeadWords = 3;
const maxLeadWords = 12;

export interface Named extends Passage {
  readonly id: string;
  readonly digest: Digest;
  readonly section: string;
  readonly opening: readonly string[];
}

export interface ParsedId {
  readonly path: string;
  readonly section: string;
  readonly lead: readonly string[];
  readonly hasTwin: boolean;
  readonly copies: number;
}

export function parseId(id: string): ParsedId | undefined {
  const [, path, section = "", lead = "", twin, copies = "1"] = shape.exec(id) ?? [];
  if (path === undefined) return undefined;

  const words = lead.replace(/\..*/s, "").split("-").filter(Boolean);

  return { path, section, lead: words, hasTwin: twin !== undefined, copies: Math.max(1, Number(copies)) };
}

export function slugOf(heading: string): string {
  return wordsOf(heading).slice(0, maxLeadWords).join("-");
}

/** Gives each passage of a file an id that no other has. */
export function named(path: string, passages: readonly Passage[]): Named[] {
  const sections = new Map<readonly string[], string>();
  const all = passages.map((passage) => ({
    ...passage,
    digest: digestOf(passage.text),
    section: remembered(sections, passage.trail, (trail) => trail.map(slugOf).join("/")),
    opening: wordsOf(passage.text.slice(0, 160)).slice(0, maxLeadWords),
  }));

  const leads = leadsOf([...new Map(all.map((one) => [one.section + one.digest, one])).values()]);
  const copies = tally(all.map(({ digest }) => digest));
  const twins = tally(all.map(({ section, digest }) => section + digest));
  const seen = new Map<string, number>();

  return all.map((one) => {
    const key = one.section + one.digest;
    seen.set(key, (seen.get(key) ?? 0) + 1);

    const twin = twins.get(key) === 1 ? "" : `~${seen.get(key)}`;
    const count = copies.get(one.digest) === 1 ? "" : `*${copies.get(one.digest)}`;

    return { ...one, id: `${path}#${leads.get(key)}${twin}${count}` };
  });
}

/** `SECTION:LEAD`, by section and digest. Each round lengthens the leads that are still shared. */
function leadsOf(distinct: readonly Omit<Named, "id">[]): Map<string, string> {
  const leads = new Map<string, string>();
  let open = distinct;

  for (let length = 1; open.length > 0; length++) {
    const prefixes = open.map(({ section, opening }) => `${section}:${opening.slice(0, length).join("-")}`);
    const counts = tally(prefixes);

    open = open.filter(({ section, digest, opening }, at) => {
      const prefix = prefixes[at] as string;
      const isOwn = counts.get(prefix) === 1;
      if (length < opening.length && (!isOwn || length < shortestLead(opening))) return true;

      leads.set(section + digest, isOwn && opening.length > 0 ? prefix : `${prefix}.${digest.slice(-16)}`);
      return false;
    });
  }

  return leads;
}

/** Numbers are what edits change most, so a lead stops short of one if it can. */
function shortestLead(opening: readonly string[]): number {
  const number = opening.findIndex((word, at) => at > 0 && /^\d/.test(word));

  return number < 0 ? usualLeadWords : Math.min(number, usualLeadWords);
}

function tally(keys: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);

  return counts;
}
