import type { JsonObject } from "../../core/json.ts";
import { getOrCompute } from "../../core/memoize.ts";
import type { ContextQuery } from "../protocol/messages.ts";
import { createFrameBuilder, toFileUri } from "./frames.ts";
import { rankPassages, type SearchHit } from "./rank.ts";
import type { IndexSnapshot } from "./search-index.ts";
import { getFrameKind, type ReadSource } from "./source.ts";

export interface SearchResult {
  readonly frames: readonly JsonObject[];
  /** How many passages matched but were not returned. */
  readonly dropped: number;
  /** Whether a file changed after it was ranked and before it was read. Its frames are then left out. */
  readonly hasChangedFile: boolean;
}

/** Finds the best frames that fit the query's limits, cut from the current contents of the files. */
export async function search(
  root: string,
  { files }: IndexSnapshot,
  read: ReadSource,
  query: ContextQuery,
): Promise<SearchResult> {
  const ranked = rankPassages(files, `${query.query_text ?? ""}\n${query.goal}`);
  const hits = putAnchoredFirst(root, files, ranked, query.anchors ?? []).filter(
    ({ path }) => !query.kinds?.length || query.kinds.includes(getFrameKind(path)),
  );

  const picked = pickWithinLimits(hits, query);
  const byPath = new Map<string, SearchHit[]>();
  for (const hit of picked) getOrCompute(byPath, hit.path, () => []).push(hit);

  const made = new Map<SearchHit, JsonObject>();

  for (const [path, ofFile] of byPath) {
    const source = await read(path);
    if (!source || source.digest !== files.get(path)?.digest) continue;

    const frameAt = createFrameBuilder(root, path, source);

    for (const hit of ofFile) {
      const frame = frameAt(hit.at);
      if (frame) made.set(hit, { ...frame, score: hit.score });
    }
  }

  const frames = picked.map((hit) => made.get(hit)).filter((frame) => frame !== undefined);

  return { frames, dropped: hits.length - frames.length, hasChangedFile: frames.length < picked.length };
}

/** Moves the passages of anchored files to the front, adding those that share no word with the query. */
function putAnchoredFirst(
  root: string,
  files: IndexSnapshot["files"],
  hits: SearchHit[],
  anchors: readonly string[],
): SearchHit[] {
  if (anchors.length === 0) return hits;

  const uris = new Set(anchors);
  const paths = new Set([...files.keys()].filter((path) => uris.has(toFileUri(root, path))).sort());
  const matching = hits.filter(({ path }) => paths.has(path));
  const taken = new Set(matching.map(({ path, at }) => `${at} ${path}`));

  const unmatched = [...paths]
    .flatMap(
      (path) => files.get(path)?.passages.map(([, , cost], at) => ({ path, at, cost, score: 0 })) ?? [],
    )
    .filter(({ path, at }) => !taken.has(`${at} ${path}`));

  return [...matching, ...unmatched, ...hits.filter(({ path }) => !paths.has(path))];
}

function pickWithinLimits(hits: readonly SearchHit[], { max_frames, max_tokens }: ContextQuery): SearchHit[] {
  const picked: SearchHit[] = [];
  let left = max_tokens;

  for (const hit of hits) {
    if (picked.length >= max_frames) break;
    if (hit.cost > left) continue;

    picked.push(hit);
    left -= hit.cost;
  }

  return picked;
}
