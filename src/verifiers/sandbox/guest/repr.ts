import { limits } from "../limits.ts";
import { truncateToBytes } from "./output.ts";

/** Formats a value from Monty as Python's `repr` would, truncated to the size of a tool result. */
export function formatRepr(value: unknown): { text: string; truncated: boolean } {
  let text = "";

  for (const part of formatValue(value, 0)) {
    text += part;
    if (text.length > limits.keptOutputBytes) break;
  }

  const kept = truncateToBytes(text, limits.keptOutputBytes);

  return { text: kept, truncated: kept.length < text.length };
}

function* formatValue(value: unknown, depth: number): Generator<string> {
  if (depth > limits.depth) return yield "...";
  if (value instanceof Map)
    return yield* formatCollection("{", value, "}", ([key, item]) => formatEntry(key, item, depth + 1));

  const formatChild = (item: unknown): Generator<string> => formatValue(item, depth + 1);
  if (value instanceof Set)
    return yield* value.size ? formatCollection("{", value, "}", formatChild) : ["set()"];
  if (!Array.isArray(value)) return yield formatScalar(value);

  yield* "__tuple__" in value
    ? formatCollection("(", value, value.length === 1 ? ",)" : ")", formatChild)
    : formatCollection("[", value, "]", formatChild);
}

function* formatEntry(key: unknown, item: unknown, depth: number): Generator<string> {
  yield* formatValue(key, depth);
  yield ": ";
  yield* formatValue(item, depth);
}

function* formatCollection<T>(
  open: string,
  items: Iterable<T>,
  close: string,
  formatItem: (item: T) => Iterable<string>,
): Generator<string> {
  let separator = "";

  yield open;
  for (const item of items) {
    yield separator;
    yield* formatItem(item);
    separator = ", ";
  }
  yield close;
}

function formatScalar(value: unknown): string {
  if (value === null || value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return formatString(value, /[\\'\p{Cc}]/gu);
  if (Buffer.isBuffer(value))
    return `b${formatString(value.toString("latin1", 0, limits.keptOutputBytes), /[\\']|[^ -~]/g)}`;
  if (typeof value === "object")
    return JSON.stringify(value, (_, member) => (typeof member === "bigint" ? String(member) : member));

  return String(value).replace("NaN", "nan").replace("Infinity", "inf");
}

const escapes: Readonly<Record<string, string>> = {
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\\": "\\\\",
  "'": "\\'",
};

function formatString(text: string, special: RegExp): string {
  const toHexEscape = (character: string): string =>
    `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;

  return `'${text.slice(0, limits.keptOutputBytes).replace(special, (character) => escapes[character] ?? toHexEscape(character))}'`;
}
