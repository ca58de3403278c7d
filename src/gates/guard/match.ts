// Compiles the `tool` and `match` patterns of a guard.

import { ProvisoError } from "../../core/error.ts";
import { compilePattern } from "../../core/pattern.ts";

export type TextMatcher = (text: string) => boolean;

/**
 * Only literal text and `|`. Such a pattern is matched without loading the regex engine, which slows each
 * hook call.
 */
const plain = /^[^\\.+*?()[\]{}^$]*$/;

/** A guard's `tool` is a pattern for the whole name. Rejects with a readable message if it is no pattern. */
export async function compileToolMatcher(source: string): Promise<TextMatcher> {
  if (plain.test(source)) return (name) => source.split("|").includes(name);

  // Compile it alone first, since wrapping it in a group could hide an unbalanced bracket.
  await compilePattern(source);
  return compileCallMatcher(`^(?:${source})$`);
}

/** A guard's `match` may match anywhere in the text. Without one, every call matches. */
export async function compileCallMatcher(source = ""): Promise<TextMatcher> {
  if (plain.test(source)) return (text) => source.split("|").some((literal) => text.includes(literal));

  const pattern = await compilePattern(source);

  return (text) => {
    if (pattern.canTest(text)) return pattern.test(text);

    throw new ProvisoError("HOOK_INPUT_INVALID", "The call is too long for a guard's pattern. Split it.");
  };
}
