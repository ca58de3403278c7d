// Reads and writes the JSON of users' values, so that every number keeps its digits.
import { parse } from "lossless-json";
import { errorMessage } from "./error.ts";
import {
  ExactNumber,
  isNumber,
  numberFromDigits,
  simplifyNumber,
  toDouble,
  withDigits,
} from "./exact-number.ts";
import { isContainer, type Json } from "./json.ts";
import { isTooDeep, maxJsonDepth } from "./json-depth.ts";
import { findRepeatedKey, findStringEnd } from "./repeated-key.ts";

type JsonLocation = (string | number)[];

/** The parsed value, or a `fault` that finishes a sentence about the text, such as "is not JSON". */
export type JsonParseResult =
  | { readonly value: Json }
  | { readonly fault: string; readonly kind: "too_deep" }
  | { readonly fault: string; readonly kind: "not_json"; readonly detail: string }
  /** `guess` keeps the last value of the key, as most programs do. */
  | { readonly fault: string; readonly kind: "repeated_key"; readonly guess: Json };

/** Parses untrusted JSON. It refuses repeated keys, on which parsers disagree, and very deep nesting. */
export function readJson(text: string, deepest = maxJsonDepth): JsonParseResult {
  if (isTooDeep(text, deepest))
    return { kind: "too_deep", fault: `is nested more than ${deepest} levels deep` };

  let value: Json;
  try {
    value = parseExact(text);
  } catch (error) {
    return { kind: "not_json", fault: "is not JSON", detail: errorMessage(error) };
  }

  // lossless-json lets a repeated key pass if it finds the two values alike, as it does `[]` and `{}`.
  const key = findRepeatedKey(text);
  if (key === undefined) return { value };

  const name = JSON.stringify(key.length > 60 ? `${key.slice(0, 60)}…` : key);
  return { kind: "repeated_key", fault: `has the key ${name} twice in one object. Remove one`, guess: value };
}

/** The value, or `undefined` if `readJson` refuses the text. */
export function parseUnambiguous(text: string, deepest?: number): Json | undefined {
  const read = readJson(text, deepest);

  return "value" in read ? read.value : undefined;
}

/** As `JSON.parse`, for what `stringifyExact` or `canonical` wrote. */
export function parseExact<T = Json>(text: string): T {
  const plain: T = JSON.parse(text);
  if (!mayHoldExactNumber(text)) return plain;

  // lossless-json takes some 35 bytes of memory for each character of a string, so it is given none.
  const { skeleton, strings } = extractStrings(text);
  if (!mayHoldExactNumber(skeleton)) return plain;

  const value = parse(skeleton, null, {
    parseNumber: numberFromDigits,
    onDuplicateKey: ({ newValue }) => newValue,
  });

  return mapLeaves(value, (leaf) =>
    typeof leaf === "string" ? JSON.parse(strings[Number(leaf)] ?? "") : leaf,
  ) as T;
}

/** As `JSON.stringify`. */
export function stringifyExact(value: unknown, indent?: number): string {
  return withDigits(() => JSON.stringify(value, null, indent));
}

/** Replaces each `ExactNumber` in plain data. Parts that contain none are shared, not copied. */
export function mapNumbers<T>(value: T, replace: (number: ExactNumber, at: JsonLocation) => unknown): T {
  return mapLeaves(value, (leaf, at) => (leaf instanceof ExactNumber ? replace(leaf, at) : leaf)) as T;
}

/** The value with each number rounded to a double. */
export function withDoubles<T>(value: T): T {
  return mapNumbers(value, toDouble);
}

/**
 * The value with a plain number wherever that loses nothing, such as 1.1 for 1.10. Users' programs get this
 * form.
 */
export function withPlainNumbers<T>(value: T): T {
  return mapNumbers(value, simplifyNumber);
}

/**
 * Finds a lone surrogate or a number beyond a double's range, which are valid JSON but cannot be stored and
 * hashed. The result finishes a sentence about the value.
 */
export function findUnstorableValue(value: Json): string | undefined {
  if (typeof value === "string")
    return value.isWellFormed() ? undefined : "holds half of a surrogate pair, which is not Unicode text";
  if (value instanceof ExactNumber)
    return isNumber(value) ? undefined : "holds a number too large for a double";
  if (!isContainer(value)) return undefined;

  for (const part of Array.isArray(value) ? value : Object.entries(value).flat()) {
    const fault = findUnstorableValue(part);
    if (fault) return fault;
  }

  return undefined;
}

/** Matches every number except short integers. It also matches inside strings, which costs only time. */
const unusualNumber = /(?:^|[:,[])\s*(?=-0|-?\d+[.eE]|-?\d{16})(-?\d[\d.eE+-]*)(?=\s*(?:[,\]}]|$))/g;

function mayHoldExactNumber(text: string): boolean {
  unusualNumber.lastIndex = 0;

  for (let found = unusualNumber.exec(text); found; found = unusualNumber.exec(text)) {
    if (String(Number(found[1])) !== found[1]) return true;
  }

  return false;
}

const colonAhead = /\s*:/y;

/** Replaces each string value in valid JSON by its index in `strings`. Keys stay. */
function extractStrings(json: string): { skeleton: string; strings: string[] } {
  const parts: string[] = [];
  const strings: string[] = [];
  let copied = 0;

  for (let start = json.indexOf('"'); start >= 0; ) {
    const end = findStringEnd(json, start) + 1;
    colonAhead.lastIndex = end;

    if (!colonAhead.test(json)) {
      parts.push(json.slice(copied, start), `"${strings.length}"`);
      strings.push(json.slice(start, end));
      copied = end;
    }
    start = json.indexOf('"', end);
  }

  return { skeleton: parts.join("") + json.slice(copied), strings };
}

function mapLeaves(
  value: unknown,
  replace: (leaf: unknown, at: JsonLocation) => unknown,
  at: JsonLocation = [],
): unknown {
  if (!isContainer(value)) return replace(value, at);

  const members = value as Record<string, unknown>;
  let copy: Record<string, unknown> | undefined;

  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    at.push(key);
    const mapped = mapLeaves(members[key], replace, at);
    at.pop();
    if (mapped === members[key]) continue;

    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
    copy[key] = mapped;
  }

  return copy ?? value;
}
