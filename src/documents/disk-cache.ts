// A cache of text on disk, for extractions and search indexes. Any failure is treated as a miss.

import { randomUUID } from "node:crypto";
import { lstat, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { computeDigest } from "../core/digest.ts";

// An entry is a checksum, a line break and the text. The checksum also covers the key, so a damaged or
// renamed file is never used.

export function getCacheFolder(home: string): string {
  return join(home, "extractions");
}

export async function readEntry(folder: string, key: string): Promise<string | undefined> {
  const entry = await readFile(getEntryPath(folder, key), "utf8").catch(() => "");
  const text = entry.slice(entry.indexOf("\n") + 1);

  return entry.startsWith(computeChecksumLine(key, text)) ? text : undefined;
}

export async function writeEntry(folder: string, key: string, text: string): Promise<void> {
  const draft = join(folder, `${randomUUID()}.tmp`);

  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(draft, computeChecksumLine(key, text) + text, { mode: 0o600 });
    await rename(draft, getEntryPath(folder, key));
  } catch {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

/**
 * Removes the cache's entries and temporary files, and nothing else. A concurrent reader just gets a miss.
 */
export async function clearCache(
  folder: string,
  dryRun: boolean,
): Promise<{ removed: number; bytes: number }> {
  const names = await readdir(folder).catch(() => []);
  const freed = { removed: 0, bytes: 0 };

  for (const name of names.filter((each) => /^([0-9a-f]{64}|[0-9a-f-]{36}\.tmp)$/.test(each))) {
    const stats = await lstat(join(folder, name)).catch(() => undefined);
    if (!stats?.isFile()) continue;

    if (!dryRun) await rm(join(folder, name), { force: true });
    freed.removed += 1;
    freed.bytes += stats.size;
  }

  return freed;
}

function getEntryPath(folder: string, key: string): string {
  return join(folder, computeDigest(key).slice("sha256:".length));
}

function computeChecksumLine(key: string, text: string): string {
  return `${computeDigest(`${key}\n${text}`)}\n`;
}
