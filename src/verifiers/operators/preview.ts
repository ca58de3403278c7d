import type { Json } from "../../core/json.ts";

const width = 80;

/** The start of a value as JSON, on one line. It reads no more of the value than it shows. */
export function preview(value: Json): string {
  let text = "";

  for (const part of partsOf(value)) {
    text += part;
    if (text.length > width) return `${text.slice(0, width).replace(/[\ud800-\udbff]$/, "")}…`;
  }

  return text;
}

function* partsOf(value: Json): Generator<string> {
  if (typeof value === "string") return yield JSON.stringify(value.slice(0, width + 1));
  if (typeof value !== "object" || value === null) return yield String(value);

  const isArray = Array.isArray(value);
  let separator = "";

  yield isArray ? "[" : "{";
  for (const [key, item] of isArray ? value.entries() : Object.entries(value)) {
    yield isArray ? separator : `${separator}${preview(key)}: `;
    yield* partsOf(item);
    separator = ", ";
  }
  yield isArray ? "]" : "}";
}
