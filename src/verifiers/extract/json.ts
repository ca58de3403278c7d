import type { Json } from "../../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../../core/json-depth.ts";
import { repeatedKeyFault } from "../repeated-key.ts";
import type { Extraction } from "./extraction.ts";
import { textOf } from "./text.ts";
import { Unreadable } from "./unreadable.ts";

export function extractJson(bytes: Uint8Array): Extraction {
  const text = textOf(bytes);
  if (isTooDeep(text)) throw new Unreadable(`the JSON is nested more than ${maxJsonDepth} levels deep`);

  const value = JSON.parse(text) as Json;
  checkStorable(value);

  const repeated = repeatedKeyFault(text);
  if (repeated) throw new Unreadable(`the JSON ${repeated}`);

  return { format: "json", value };
}

/** JSON can spell values that could not be hashed or written out again. */
function checkStorable(value: Json): void {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new Unreadable("the JSON holds a number too large to represent");
  }
  if (typeof value === "string" && !value.isWellFormed()) {
    throw new Unreadable("the JSON holds half of a surrogate pair, which is not Unicode text");
  }
  if (typeof value !== "object" || value === null) return;

  if (!Array.isArray(value)) Object.keys(value).forEach(checkStorable);
  Object.values(value).forEach(checkStorable);
}
