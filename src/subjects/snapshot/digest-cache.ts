// Remembers files' digests between commands, so that an unchanged file is not read again.

import { existsSync } from "node:fs";
import type { FileDigest } from "../../core/file-tree.ts";
import { type CacheEntry, readCacheFile, writeCacheFile } from "./cache-file.ts";
import { type FileStamp, isSameStamp } from "./stamp.ts";

export interface DigestCache {
  get(path: string, stamp: FileStamp): FileDigest | undefined;
  set(path: string, stamp: FileStamp, file: FileDigest): void;
  save(): void;
}

/** Loads the cache from `file`. An entry is used only while the file's stamp is unchanged. */
export function openDigestCache(file: string): DigestCache {
  const stored = readCacheFile(file);
  const fresh = new Map<string, CacheEntry>();
  let isDirty = false;

  function get(path: string, stamp: FileStamp): FileDigest | undefined {
    const entry = fresh.get(path);
    if (entry && isSameStamp(entry.stamp, stamp)) return { digest: entry.digest, size: stamp.size };

    const row = stored.findRow(path);

    return row !== undefined && isSameStamp(stored.stampAt(row), stamp) ? stored.fileAt(row) : undefined;
  }

  function set(path: string, stamp: FileStamp, { digest }: FileDigest): void {
    fresh.set(path, { stamp, digest });
    isDirty = true;
  }

  function save(): void {
    if (!isDirty) return;
    isDirty = false;

    // Deleted files are swept out each time the cache has doubled, which costs little per entry.
    const added = [...fresh.keys()].filter((path) => stored.findRow(path) === undefined);
    const isSweepDue = stored.paths.length + added.length > 2 * stored.sweptSize;
    const entries = new Map(fresh);

    for (const [row, path] of stored.paths.entries()) {
      if (fresh.has(path) || (isSweepDue && !existsSync(path))) continue;

      entries.set(path, { stamp: stored.stampAt(row), digest: stored.fileAt(row).digest });
    }

    writeCacheFile(file, entries, isSweepDue ? entries.size : stored.sweptSize);
  }

  return { get, set, save };
}
