import { resolve } from "node:path";
import { everything, globOf, maxPatternLength, type Pattern, parseGlob, tooLong } from "./glob.ts";
import type { Locator } from "./locate.ts";
import { remembered } from "./memo.ts";
import { isState, keyOf } from "./paths.ts";
import { type Fault, fault } from "./tree.ts";
import { type Walk, walk } from "./walk.ts";

/** Finds the files of a path, a folder or a glob. */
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

export function patternsOf(root: string, locator: Locator, text: string): readonly Pattern[] | Fault {
  if (text === "") return [];
  if (text.length > maxPatternLength) return tooLong;

  const literal: Pattern = { base: resolve(root, text), parts: [] };
  if (!/[\\*?[{]/.test(text)) return [literal];

  const { kind } = locator.at(literal.base).node;
  if (kind !== "file" && kind !== "folder") return parseGlob(root, text);
  if (!text.includes("*")) return [literal];

  // A stray file named `*.ts` must not take the place of all that `*.ts` binds.
  const patterns = parseGlob(root, text);

  return "reason" in patterns ? patterns : [literal, ...patterns];
}
