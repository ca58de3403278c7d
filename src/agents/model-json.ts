import { type Json, parseJson } from "../core/json.ts";

export const deepest = 64;

/** JSON that a model wrote, if it has one meaning and can be stored. A fault continues "The reply ...". */
export function readModelJson(text: string): { readonly value: Json } | { readonly fault: string } {
  const { depth, members } = outlineOf(text);
  if (depth > deepest) return { fault: `is nested more than ${deepest} levels deep` };

  const value = parseJson(text);
  if (value === undefined) return { fault: "is not JSON" };
  if (!isStorable(value)) return { fault: "holds a number out of range or a broken character" };

  // A parser keeps the last of two members, which would let `"outcome"` be both failed and passed.
  if (outlineOf(JSON.stringify(value)).members !== members) return { fault: "names a member twice" };

  return { value };
}

function outlineOf(text: string): { depth: number; members: number } {
  const outline = { depth: 0, members: 0 };
  let level = 0;
  let quoted = false;

  for (let at = 0; at < text.length; at++) {
    const character = text[at];

    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === "\\" ? 1 : 0;
    else if (character === ":") outline.members++;
    else if (character === "{" || character === "[") outline.depth = Math.max(outline.depth, ++level);
    else if (character === "}" || character === "]") level--;
  }

  return outline;
}

function isStorable(value: Json): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null) return true;

  return Object.entries(value).every(([key, member]) => key.isWellFormed() && isStorable(member));
}
