// Compiles the `tool` and `match` patterns of a guard.

import { ProvisoError } from "../../core/error.ts";
import { memoize } from "../../core/memoize.ts";
import { compilePattern, loadPatternCompiler, type Pattern } from "../../core/pattern.ts";

export type TextMatcher = (text: string) => boolean;

/** A guard's `match`, for shell commands. Options may stand wherever it has a space. */
export interface CommandPattern {
  readonly isIn: TextMatcher;
  readonly isAtStart: TextMatcher;
}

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

  return toMatcher(await compilePattern(source));
}

export async function compileCommandPattern(source = ""): Promise<CommandPattern> {
  if (plain.test(source)) {
    const spaced = allowOptions(source, "{0,300}");
    const [anywhere, atStart] = [new RegExp(spaced), new RegExp(`^(?:${spaced})`)];

    return { isIn: (text) => anywhere.test(text), isAtStart: (text) => atStart.test(text) };
  }

  const compile = await loadPatternCompiler();
  const asWritten = toMatcher(compile(source));
  const spaced = allowOptions(source, "*");

  // Compiled only when needed. The additions can make a pattern too large, and it then counts as written.
  const compileLazily = memoize((extended: string): TextMatcher => {
    try {
      return toMatcher(compile(extended));
    } catch {
      return asWritten;
    }
  });
  const isIn: TextMatcher = (text) =>
    asWritten(text) || (spaced !== source && /[ \t][-+]|=/.test(text) && compileLazily(spaced)(text));

  return { isIn, isAtStart: (text) => isIn(text) && compileLazily(`^(?:${spaced})`)(text) };
}

/** An escape or a class, which a rewrite of the pattern must leave whole. */
export const patternAtom = /\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]/gs;

/**
 * Lets options come before each space of the pattern, so that `kubectl delete` matches `kubectl -n prod delete`.
 * `many` is the repetition to use, which must have a bound for JavaScript's backtracking engine.
 */
function allowOptions(source: string, many: string): string {
  // With the flag `x`, a space in the pattern stands for nothing.
  const spaces = /\(\?[a-zA-Z]*x/.test(source) ? ["\\s", "\\ "] : ["\\s", "\\ ", " ", "[ ]"];
  const piece = (except: string): string => `(?:[^ \\t\\n"';&|${except}]|"[^"]${many}"|'[^']${many}')`;
  const value = `${piece("=+\\-")}${piece("=")}${many}`;
  // Any option may take a value, except one that starts with `--no-`.
  const valued = `-(?:${piece("\\-")}|-${piece("n")}|-n${piece("o")}|-no${piece("\\-")})${piece("")}${many}`;
  const option = `[+\\-]${piece("")}${many}|${valued}[ \\t]+${value}`;
  const options = `(?:[ \\t]+(?:${option}|${value}=${piece("")}${many}))${many}`;

  return source.replace(new RegExp(`${patternAtom.source}| `, "gs"), (atom, at: number) =>
    at > 0 && spaces.includes(atom) ? options + atom : atom,
  );
}

function toMatcher(pattern: Pattern): TextMatcher {
  return (text) => {
    if (pattern.canTest(text)) return pattern.test(text);

    throw new ProvisoError("HOOK_INPUT_INVALID", "The call is too long for a guard's pattern. Split it.");
  };
}
