import { ProvisoError } from "../../core/error.ts";
import { compilePattern } from "../../core/pattern.ts";

export type Matcher = (text: string) => boolean;

/** Text and `|` alone, which need no engine. */
const plain = /^[^\\.+*?()[\]{}^$]*$/;

/** A guard's `tool` is a pattern for the whole name. Rejects with a readable message if it is no pattern. */
export async function toolMatcher(source: string): Promise<Matcher> {
  if (plain.test(source)) return (name) => source.split("|").includes(name);

  // Alone first, since the group around it could balance a stray bracket.
  await compilePattern(source);
  return callMatcher(`^(?:${source})$`);
}

/** A guard's `match` is found anywhere. Without one, every call matches. */
export async function callMatcher(source = ""): Promise<Matcher> {
  if (plain.test(source)) return (text) => source.split("|").some((literal) => text.includes(literal));

  const pattern = await compilePattern(source);

  return (text) => {
    if (pattern.affords(text)) return pattern.test(text);

    throw new ProvisoError("HOOK_INPUT_INVALID", "The call is too long for a guard's pattern. Split it.");
  };
}
