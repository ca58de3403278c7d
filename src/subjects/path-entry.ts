// Expands an entry that is a path, a folder or a glob.

import { resolve } from "node:path";
import { everything, globOf, maxPatternLength, type Pattern, parseGlob, tooLong } from "./glob.ts";
import type { Locator } from "./locate.ts";
import { remembered } from "./memo.ts";
import { isState, keyOf } from "./paths.ts";
import { type Fault, fault } from "./tree.ts";
import { type Walk, walk } from "./walk.ts";

/** Reports each file that the entry matches to `context.found`. */
export async function findPath(context: Walk, text: string): Promise<Fault | undefined> {
  const { tree, locator } = context;
  const patterns = patternsOf(tree.root, locator, text);
  if ("reason" in patterns) return patterns;

  const byBase = new Map<string, (readonly string[])[]>();

  for (const { base, parts } of patterns) {
    if (!isState(keyOf(tree.root, base))) remembered(byBase, base, () => []).push(parts);
  }

  if (byBase.size === 0 && patterns.length > 0) return fault("is in .git or .proviso, which cannot be bound");

  for (const [base, tails] of byBase) {
    const glob = tails.some((parts) => parts.length === 0) ? everything : globOf(tails);

    await walk(context, base, locator.at(base), glob);
  }

  return undefined;
}

/**
 * An entry that names an existing file is taken literally, even if it has glob characters, as `[id].tsx`
 * does.
 */
export function patternsOf(root: string, locator: Locator, text: string): readonly Pattern[] | Fault {
  if (text === "") return [];
  if (text.length > maxPatternLength) return tooLong;

  const literal: Pattern = { base: resolve(root, text), parts: [] };
  if (!/[\\*?[{]/.test(text)) return [literal];

  const { kind } = locator.at(literal.base).node;
  if (kind !== "file" && kind !== "folder") return parseGlob(root, text);
  if (!text.includes("*")) return [literal];

  // A file that is literally named `*.ts` must not replace all the files that `*.ts` matches.
  const patterns = parseGlob(root, text);

  return "reason" in patterns ? patterns : [literal, ...patterns];
}
