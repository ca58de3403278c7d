import type { IndexedFile } from "./search-index.ts";
import { termsOf } from "./terms.ts";

const saturation = 1.2;
const lengthWeight = 0.75;
export const maxQueryTerms = 1024;

export interface Hit {
  readonly path: string;
  /** Which of the file's passages. */
  readonly at: number;
  readonly cost: number;
  /** In [0, 1]: the best hit has 1. */
  readonly score: number;
}

/**
 * The passages that share a term with the text, best first by BM25, and then by path and position.
 * A query looks at every file for changes anyway, so it scans the terms and keeps no inverted index.
 */
export function rank(files: ReadonlyMap<string, IndexedFile>, text: string): Hit[] {
  const wanted = [...new Set(termsOf(text))].slice(0, maxQueryTerms);
  if (wanted.length === 0) return [];

  const pattern = new RegExp(` (?:${wanted.join("|")})(?= |$)`, "g");
  const matches = [];
  const passagesWith = new Map<string, number>();
  let [total, totalLength] = [0, 0];

  for (const [path, { passages }] of files) {
    for (const [at, [terms, length, cost]] of passages.entries()) {
      total++;
      totalLength += length;

      const found = terms.match(pattern);
      if (!found) continue;

      matches.push({ path, at, cost, length, found: found.sort() });
      for (const term of new Set(found)) passagesWith.set(term, (passagesWith.get(term) ?? 0) + 1);
    }
  }

  const rarity = new Map(
    [...passagesWith].map(([term, n]) => [term, Math.log(1 + (total - n + 0.5) / (n + 0.5))]),
  );
  const hits = matches
    .map(({ path, at, cost, length, found }) => ({
      path,
      at,
      cost,
      score: bm25(found, (length * total) / totalLength, rarity),
    }))
    .sort(byRank);
  const best = hits[0]?.score ?? 1;

  return hits.map((hit) => ({ ...hit, score: hit.score / best }));
}

/** `found` is sorted, so that equal passages add up the same numbers in the same order. */
function bm25(found: readonly string[], relativeLength: number, rarity: ReadonlyMap<string, number>): number {
  const damping = saturation * (1 - lengthWeight + lengthWeight * relativeLength);
  let [score, count] = [0, 0];

  for (const [at, term] of found.entries()) {
    count++;
    if (found[at + 1] === term) continue;

    score += ((rarity.get(term) ?? 0) * count) / (count + damping);
    count = 0;
  }

  return score;
}

function byRank(a: Hit, b: Hit): number {
  return b.score - a.score || Number(a.path > b.path) - Number(a.path < b.path) || a.at - b.at;
}
