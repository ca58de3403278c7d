import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "./files.ts";
import { spoolPath } from "./spools.ts";
import type { Kept, Swept } from "./store.ts";

/** Content touched this recently may belong to a commit that the caller's `keep` has not seen. */
export const graceMs = 60 * 60 * 1000;

/** What was touched since then is spared, however long ago `keep` was gathered. */
export function cutoffOf({ asOf = Date.now() }: Kept): number {
  return asOf - graceMs;
}

export function sweepSpools(folder: string, keep: Kept, dryRun: boolean): Swept {
  const kept = new Set([...keep.spools].map((name) => spoolPath(folder, name)));

  return sweepFolder(join(folder, "spools"), kept, cutoffOf(keep), dryRun);
}

/** Removes the files that were last written `before`, but for the paths in `kept`. */
export function sweepFolder(
  folder: string,
  kept: ReadonlySet<string>,
  before: number,
  dryRun: boolean,
): Swept {
  return totalOf(
    namesIn(folder).flatMap((name) => {
      const path = join(folder, name);
      const file = statSync(path, { throwIfNoEntry: false });
      if (kept.has(path) || !file?.isFile() || file.mtimeMs >= before) return [];

      if (!dryRun) rmSync(path, { force: true });
      return [{ removed: 1, bytes: file.size }];
    }),
  );
}

export function totalOf(parts: readonly Swept[]): Swept {
  return {
    removed: parts.reduce((sum, { removed }) => sum + removed, 0),
    bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}
