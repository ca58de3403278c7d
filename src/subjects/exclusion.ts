// Applies the `!PATTERN` entries of `binds`.

import { basename, dirname } from "node:path";
import {
  absoluteGlobOf,
  advance,
  everything,
  type Glob,
  matchesAllBelow,
  matchesHere,
  type Pattern,
} from "./glob.ts";
import { memoized } from "./memo.ts";

export interface Exclusion {
  hasFile(path: string): boolean;
  /** Whether everything below the path is excluded. */
  hasFolder(path: string): boolean;
}

/** A pattern that matches a folder excludes all that is in it. */
export function exclusionOf(patterns: readonly Pattern[]): Exclusion {
  if (patterns.length === 0) return { hasFile: () => false, hasFolder: () => false };

  const inside: (folder: string) => Glob = memoized((folder) => {
    const glob = folder === "/" ? absoluteGlobOf(patterns) : at(folder);

    return matchesHere(glob) ? everything : glob;
  });

  const at = (path: string): Glob => advance(inside(dirname(path)), basename(path));

  return {
    hasFile: (path) => matchesHere(at(path)),
    hasFolder: (path) => matchesAllBelow(inside(path)),
  };
}
