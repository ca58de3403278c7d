import { existsSync, lstatSync } from "node:fs";
import { type CacheEntry, type CacheFile, type Draft, readCacheFile, writeCacheFile } from "./cache-file.ts";
import type { FileDigest } from "./files.ts";
import { isSameStamp, type Stamp } from "./stamp.ts";

const mostAnswers = 32;
const quietly = { throwIfNoEntry: false };

export interface DigestCache {
  /** What earlier commands left. */
  readonly stored: CacheFile;
  /** What this process has hashed. */
  get(path: string, stamp: Stamp): FileDigest | undefined;
  set(path: string, stamp: Stamp, file: FileDigest): void;
  keep(answer: Draft): void;
  save(): void;
}

/** Whether a stored row's file still has its stamp. */
export type Unchanged = (row: number) => boolean;

/** For one look: the file system is asked about each row once. */
export function unchangedIn(stored: CacheFile): Unchanged {
  const [same, other] = [1, 2];
  const verdicts = new Uint8Array(stored.paths.length);

  function isSame(row: number): boolean {
    try {
      const stats = lstatSync(stored.paths[row] ?? "", quietly);

      return stats?.isFile() === true && isSameStamp(stored.stampAt(row), stats);
    } catch {
      return false;
    }
  }

  return (row) => {
    verdicts[row] ||= isSame(row) ? same : other;

    return verdicts[row] === same;
  };
}

/** Digests of files whose stamps have not changed, kept in `file` between commands. */
export function digestCache(file: string): DigestCache {
  const stored = readCacheFile(file);
  const fresh = new Map<string, CacheEntry>();
  let drafts: readonly Draft[] = [];
  let isDirty = false;

  function get(path: string, stamp: Stamp): FileDigest | undefined {
    const entry = fresh.get(path);

    return entry && isSameStamp(entry.stamp, stamp) ? { digest: entry.digest, size: stamp.size } : undefined;
  }

  function set(path: string, stamp: Stamp, { digest }: FileDigest): void {
    fresh.set(path, { stamp, digest });
    isDirty = true;
  }

  function keep(answer: Draft): void {
    drafts = newestOf([answer], drafts);
    isDirty = true;
  }

  function save(): void {
    if (!isDirty) return;
    isDirty = false;

    // Deleted files are swept out each time the cache has doubled, which costs little per entry.
    const added = [...fresh.keys()].filter((path) => stored.rowOf(path) === undefined);
    const isSweepDue = stored.paths.length + added.length > 2 * stored.sweptSize;
    const entries = new Map(fresh);

    for (const [row, path] of stored.paths.entries()) {
      if (fresh.has(path) || (isSweepDue && !existsSync(path))) continue;

      entries.set(path, { stamp: stored.stampAt(row), digest: stored.fileAt(row).digest });
    }

    const earlier = stored.answers.map(({ question, clues, digest, rows }) => ({
      question,
      clues,
      digest: () => digest,
      get files() {
        return new Map(rows.map((row) => [stored.paths[row] ?? "", stored.fileAt(row)]));
      },
    }));

    writeCacheFile(file, entries, newestOf(drafts, earlier), isSweepDue ? entries.size : stored.sweptSize);
  }

  return { stored, get, set, keep, save };
}

function newestOf(newer: readonly Draft[], older: readonly Draft[]): readonly Draft[] {
  const rest = older.filter(({ question }) => !newer.some((one) => one.question === question));

  return [...newer, ...rest].slice(0, mostAnswers);
}
