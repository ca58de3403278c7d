// Detects files that were edited and then restored, which digests cannot show, by their timestamps and
// inodes.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { keyToPath } from "./keys.ts";
import type { FileStamp } from "./snapshot/stamp.ts";

/** Stamps by subject key. A file that cannot be read is left out. */
export type FileVersions = ReadonlyMap<string, FileStamp>;

export function readVersions(dir: string, keys: Iterable<string>): FileVersions {
  const versions = new Map<string, FileStamp>();

  for (const key of keys) {
    const path = keyToPath(key);
    const stamp = path === undefined ? undefined : readStamp(resolve(dir, path));
    if (stamp) versions.set(key, stamp);
  }

  return versions;
}

/**
 * The files that were written, replaced or removed since `before`, sorted. By `ctimeMs`, a file that was
 * only moved away and back, or given a mode or a hard link, counts too.
 */
export function listTouched(
  dir: string,
  before: FileVersions,
  time: "mtimeMs" | "ctimeMs",
): readonly string[] {
  const after = readVersions(dir, before.keys());
  const touched = [...before].filter(([key, old]) => {
    const now = after.get(key);
    return !now || now[time] !== old[time] || now.ino !== old.ino || now.size !== old.size;
  });

  return touched.map(([key]) => key).sort();
}

function readStamp(path: string): FileStamp | undefined {
  try {
    const { size, mtimeMs, ctimeMs, ino, dev } = statSync(path);

    return { size, mtimeMs, ctimeMs, ino, dev };
  } catch {
    return undefined;
  }
}
