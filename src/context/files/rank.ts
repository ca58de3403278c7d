import type { IndexedFile } from "./search-index.ts";
import { extractTerms } from "./terms.ts";

const saturation = 1.2;
const lengthWeight = 0.75;
export const maxQueryTerms = 1024;

export interface SearchHit {
  readonly path: string;
  /** The passage's index in its file. */
  readonly at: number;
  readonly cost: number;
  /** From 0 to 1, scaled so that the best hit scores 1. */
  readonly score: number;
}

/**
 * Finds the passages that share a term with the text, ordered by BM25 score, then path, then position. It
 * scans the terms without an inverted index, because each query checks every file for changes anyway.
 */
export function rankPassages(files: ReadonlyMap<string, IndexedFile>, text: string): SearchHit[] {
  const wanted = [...new Set(extractTerms(text))].slice(0, maxQueryTerms);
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
      score: computeBm25(found, (length * total) / totalLength, rarity),
    }))
    .sort(compareHits);
  const best = hits[0]?.score ?? 1;

  return hits.map((hit) => ({ ...hit, score: hit.score / best }));
}

/** `found` must be sorted, so that identical passages get identical floating-point sums. */
function computeBm25(
  found: readonly string[],
  relativeLength: number,
  rarity: ReadonlyMap<string, number>,
): number {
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

function compareHits(a: SearchHit, b: SearchHit): number {
  return b.score - a.score || Number(a.path > b.path) - Number(a.path < b.path) || a.at - b.at;
}
