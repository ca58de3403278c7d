// Applies the `!PATTERN` entries of `binds`.

import { basename, dirname } from "node:path";
import { memoize } from "../../core/memoize.ts";
import {
  advance,
  compileAbsoluteGlob,
  type Glob,
  type GlobPattern,
  matchAll,
  matchesAllBelow,
  matchesHere,
} from "./glob.ts";

export interface PathExclusion {
  hasFile(path: string): boolean;
  /** Whether everything below the path is excluded. */
  hasFolder(path: string): boolean;
}

/** A pattern that matches a folder excludes all that is in it. */
export function compileExclusion(patterns: readonly GlobPattern[]): PathExclusion {
  if (patterns.length === 0) return { hasFile: () => false, hasFolder: () => false };

  const inside: (folder: string) => Glob = memoize((folder) => {
    const glob = folder === "/" ? compileAbsoluteGlob(patterns) : at(folder);

    return matchesHere(glob) ? matchAll : glob;
  });

  const at = (path: string): Glob => advance(inside(dirname(path)), basename(path));

  return {
    hasFile: (path) => matchesHere(at(path)),
    hasFolder: (path) => matchesAllBelow(inside(path)),
  };
}
