// Pairs removed files with added ones. Git cannot be asked, since either side may be in no commit.

import { basename } from "node:path";
import type { Digest } from "../../../core/digest.ts";
import { getOrCompute } from "../../../core/memoize.ts";

export interface RenameCandidate {
  readonly key: string;
  readonly digest: Digest;
  /** `undefined` if the content is not available. */
  read(): Promise<Uint8Array | undefined>;
}

/** As in git, at least half of the larger file must be lines that both have. */
const minSimilarity = 0.5;

/** How much of each side is read to find renames with edits. */
export const maxComparedBytes = 16 << 20;

/** A line that more files than this have says nothing about which one was renamed, and is slow to count. */
const maxFilesPerLine = 100;

/** Gives the old key of each renamed file, by its new key. Each file is in at most one pair. */
export async function findRenames(
  removed: readonly RenameCandidate[],
  added: readonly RenameCandidate[],
): Promise<Map<string, string>> {
  const renames = new Map<string, string>();
  const taken = new Set<string>();

  function pair(from: string | undefined, to: string): void {
    if (from === undefined || taken.has(from) || renames.has(to)) return;

    taken.add(from);
    renames.set(to, from);
  }

  const withSameName = ({ key, digest }: RenameCandidate): string => `${digest} ${basename(key)}`;

  for (const identify of [withSameName, ({ digest }: RenameCandidate) => digest]) {
    const waiting = new Map<string, string[]>();

    for (const file of removed.filter(({ key }) => !taken.has(key)).reverse())
      getOrCompute(waiting, identify(file), () => []).push(file.key);
    for (const file of added.filter(({ key }) => !renames.has(key)))
      pair(waiting.get(identify(file))?.pop(), file.key);
  }

  const similar = await listSimilarPairs(
    removed.filter(({ key }) => !taken.has(key)),
    added.filter(({ key }) => !renames.has(key)),
  );
  for (const { from, to } of similar.sort((a, b) => b.similarity - a.similarity)) pair(from, to);

  return renames;
}

interface CountedFile {
  readonly key: string;
  readonly size: number;
  /** For each distinct line, the bytes that all its copies take. */
  readonly lines: Map<string, number>;
}

async function listSimilarPairs(
  removed: readonly RenameCandidate[],
  added: readonly RenameCandidate[],
): Promise<{ from: string; to: string; similarity: number }[]> {
  if (removed.length === 0 || added.length === 0) return [];

  const pairs = [];
  const filesByLine = new Map<string, CountedFile[]>();

  for await (const old of countLines(removed)) {
    for (const line of old.lines.keys()) getOrCompute(filesByLine, line, () => []).push(old);
  }

  for await (const now of countLines(added)) {
    const shared = new Map<CountedFile, number>();

    for (const [line, bytes] of now.lines) {
      const holders = filesByLine.get(line) ?? [];
      if (holders.length > maxFilesPerLine) continue;

      for (const old of holders)
        shared.set(old, (shared.get(old) ?? 0) + Math.min(bytes, old.lines.get(line) ?? 0));
    }

    for (const [old, bytes] of shared) {
      const similarity = bytes / Math.max(old.size, now.size);
      if (similarity >= minSimilarity) pairs.push({ from: old.key, to: now.key, similarity });
    }
  }

  return pairs;
}

async function* countLines(files: readonly RenameCandidate[]): AsyncIterable<CountedFile> {
  let room = maxComparedBytes;

  for (const { key, read } of files) {
    const bytes = room > 0 ? await read() : undefined;
    if (!bytes) continue;

    const lines = new Map<string, number>();
    for (const line of Buffer.from(bytes)
      .toString("latin1")
      .split(/(?<=\n)/))
      lines.set(line, (lines.get(line) ?? 0) + line.length);

    room -= bytes.length;
    yield { key, size: bytes.length, lines };
  }
}
