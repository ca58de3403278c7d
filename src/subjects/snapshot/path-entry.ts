// Expands an entry that is a path, a folder or a glob.

import { resolve } from "node:path";
import { type FileFault, fileFault } from "../../core/file-tree.ts";
import { getOrCompute } from "../../core/memoize.ts";
import { isInternalPath, relativePath } from "../../core/paths.ts";
import {
  compileGlob,
  type GlobPattern,
  matchAll,
  maxPatternLength,
  parseGlob,
  tooLong,
} from "../glob/glob.ts";
import type { PathResolver } from "./resolve-links.ts";
import { type WalkContext, walk } from "./walk.ts";

/** Reports each file that the entry matches to `context.found`. */
export async function expandPathEntry(context: WalkContext, text: string): Promise<FileFault | undefined> {
  const { tree, locator } = context;
  const patterns = parseEntryPatterns(tree.root, locator, text);
  if ("reason" in patterns) return patterns;

  const byBase = new Map<string, (readonly string[])[]>();

  for (const { base, parts } of patterns) {
    if (!isInternalPath(relativePath(tree.root, base))) getOrCompute(byBase, base, () => []).push(parts);
  }

  if (byBase.size === 0 && patterns.length > 0)
    return fileFault("is in .git or .proviso, which cannot be bound");

  for (const [base, tails] of byBase) {
    const glob = tails.some((parts) => parts.length === 0) ? matchAll : compileGlob(tails);

    await walk(context, base, locator.resolve(base), glob);
  }

  return undefined;
}

/**
 * An entry that names an existing file is taken literally, even if it has glob characters, as `[id].tsx`
 * does.
 */
export function parseEntryPatterns(
  root: string,
  locator: PathResolver,
  text: string,
): readonly GlobPattern[] | FileFault {
  if (text === "") return [];
  if (text.length > maxPatternLength) return tooLong;

  const literal: GlobPattern = { base: resolve(root, text), parts: [] };
  if (!/[\\*?[{]/.test(text)) return [literal];

  const { kind } = locator.resolve(literal.base).node;
  if (kind !== "file" && kind !== "folder") return parseGlob(root, text);
  if (!text.includes("*")) return [literal];

  // A file that is literally named `*.ts` must not replace all the files that `*.ts` matches.
  const patterns = parseGlob(root, text);

  return "reason" in patterns ? patterns : [literal, ...patterns];
}
