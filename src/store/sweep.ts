// What the back ends share when they sweep unused content: the grace period, and removing old files.

import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { listNames } from "./files.ts";
import { spoolPath } from "./spools.ts";
import type { SweepKeepList, SweepResult } from "./store.ts";

/** Content written or used this recently is kept, since a commit that is still under way may refer to it. */
export const graceMs = 60 * 60 * 1000;

/** Content touched after this time is kept. */
export function computeCutoff({ asOf = Date.now() }: SweepKeepList): number {
  return asOf - graceMs;
}

export function sweepSpools(folder: string, keep: SweepKeepList, dryRun: boolean): SweepResult {
  const kept = new Set([...keep.spools].map((name) => spoolPath(folder, name)));

  return sweepFolder(join(folder, "spools"), kept, computeCutoff(keep), dryRun);
}

/** Removes the files last written before `before`, except the paths in `kept`. */
export function sweepFolder(
  folder: string,
  kept: ReadonlySet<string>,
  before: number,
  dryRun: boolean,
): SweepResult {
  return sumSweeps(
    listNames(folder).flatMap((name) => {
      const path = join(folder, name);
      const file = statSync(path, { throwIfNoEntry: false });
      if (kept.has(path) || !file?.isFile() || file.mtimeMs >= before) return [];

      if (!dryRun) rmSync(path, { force: true });
      return [{ removed: 1, bytes: file.size }];
    }),
  );
}

export function sumSweeps(parts: readonly SweepResult[]): SweepResult {
  return {
    removed: parts.reduce((sum, { removed }) => sum + removed, 0),
    bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}
