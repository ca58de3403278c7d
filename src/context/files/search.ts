import type { JsonObject } from "../../core/json.ts";
import { remembered } from "../../subjects/memo.ts";
import type { Query } from "../protocol/messages.ts";
import { framerOf, uriOf } from "./frames.ts";
import { type Hit, rank } from "./rank.ts";
import type { Snapshot } from "./search-index.ts";
import { kindOf, type ReadSource } from "./source.ts";

export interface Found {
  readonly frames: readonly JsonObject[];
  /** How many passages matched and are not among the frames. */
  readonly dropped: number;
  /** Whether a file changed between its ranking and its reading, so that its frames were left out. */
  readonly isOvertaken: boolean;
}

/** The best frames that fit the query's limits, cut from the files as they are now. */
export async function search(
  root: string,
  { files }: Snapshot,
  read: ReadSource,
  query: Query,
): Promise<Found> {
  const ranked = rank(files, `${query.query_text ?? ""}\n${query.goal}`);
  const hits = anchoredFirst(root, files, ranked, query.anchors ?? []).filter(
    ({ path }) => !query.kinds?.length || query.kinds.includes(kindOf(path)),
  );

  const picked = packed(hits, query);
  const byPath = new Map<string, Hit[]>();
  for (const hit of picked) remembered(byPath, hit.path, () => []).push(hit);

  const made = new Map<Hit, JsonObject>();

  for (const [path, ofFile] of byPath) {
    const source = await read(path);
    if (!source || source.digest !== files.get(path)?.digest) continue;

    const frameAt = framerOf(root, path, source);

    for (const hit of ofFile) {
      const frame = frameAt(hit.at);
      if (frame) made.set(hit, { ...frame, score: hit.score });
    }
  }

  const frames = picked.map((hit) => made.get(hit)).filter((frame) => frame !== undefined);

  return { frames, dropped: hits.length - frames.length, isOvertaken: frames.length < picked.length };
}

/** An anchored file's passages lead, and count even if they share no word with the query. */
function anchoredFirst(
  root: string,
  files: Snapshot["files"],
  hits: Hit[],
  anchors: readonly string[],
): Hit[] {
  if (anchors.length === 0) return hits;

  const uris = new Set(anchors);
  const paths = new Set([...files.keys()].filter((path) => uris.has(uriOf(root, path))).sort());
  const matching = hits.filter(({ path }) => paths.has(path));
  const taken = new Set(matching.map(({ path, at }) => `${at} ${path}`));

  const unmatched = [...paths]
    .flatMap(
      (path) => files.get(path)?.passages.map(([, , cost], at) => ({ path, at, cost, score: 0 })) ?? [],
    )
    .filter(({ path, at }) => !taken.has(`${at} ${path}`));

  return [...matching, ...unmatched, ...hits.filter(({ path }) => !paths.has(path))];
}

function packed(hits: readonly Hit[], { max_frames, max_tokens }: Query): Hit[] {
  const picked: Hit[] = [];
  let left = max_tokens;

  for (const hit of hits) {
    if (picked.length >= max_frames) break;
    if (hit.cost > left) continue;

    picked.push(hit);
    left -= hit.cost;
  }

  return picked;
}
