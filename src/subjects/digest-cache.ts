import { existsSync } from "node:fs";
import { type CacheEntry, readCacheFile, writeCacheFile } from "./cache-file.ts";
import type { FileDigest } from "./files.ts";
import { isSameStamp, type Stamp } from "./stamp.ts";

export interface DigestCache {
  get(path: string, stamp: Stamp): FileDigest | undefined;
  set(path: string, stamp: Stamp, file: FileDigest): void;
  save(): void;
}

/** Digests of files whose stamps have not changed, kept in `file` between commands. */
export function digestCache(file: string): DigestCache {
  const stored = readCacheFile(file);
  const fresh = new Map<string, CacheEntry>();
  let isDirty = false;

  function get(path: string, stamp: Stamp): FileDigest | undefined {
    const entry = (fresh.size > 0 ? fresh.get(path) : undefined) ?? stored.get(path);

    return entry && isSameStamp(entry, stamp) ? { digest: entry.digest, size: entry.size } : undefined;
  }

  function set(path: string, { size, mtimeMs, ctimeMs, ino, dev }: Stamp, { digest }: FileDigest): void {
    fresh.set(path, { size, mtimeMs, ctimeMs, ino, dev, digest });
    isDirty = true;
  }

  function save(): void {
    if (!isDirty) return;
    isDirty = false;

    // Deleted files are swept out each time the cache has doubled, which costs little per entry.
    const added = [...fresh.keys()].filter((path) => !stored.get(path));
    const isSweepDue = stored.paths.length + added.length > 2 * stored.sweptSize;
    const entries = new Map<string, CacheEntry>();

    for (const path of [...(isSweepDue ? stored.paths.filter(existsSync) : stored.paths), ...added]) {
      const entry = fresh.get(path) ?? stored.get(path);
      if (entry) entries.set(path, entry);
    }

    writeCacheFile(file, entries, isSweepDue ? entries.size : stored.sweptSize);
  }

  return { get, set, save };
}
