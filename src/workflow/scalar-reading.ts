import { type ExactNumber, type JsonNumber, simplified, toDouble } from "../core/exact-number.ts";
import type { Place } from "./document.ts";

/**
 * How an unquoted number or boolean is read. `text` keeps its spelling, so `1.10` stays `1.10`.
 * `exact` keeps its type and, as a template will print it, its digits. `value` keeps its exact value, so
 * `1.10` is 1.1. `typed` is for a setting, which takes the nearest double.
 */
export type Reading = "text" | "exact" | "value" | "typed";

/** Keys of a workflow or a card that hold the user's own values, however deep. */
const valueKeys = new Set<unknown>(["with", "inputs", "schema", "response_format", "expected", "body"]);

const textKeys = new Set<unknown>([
  ...["name", "description", "env", "id", "run", "probe", "files_exist", "call", "requires", "lock", "on"],
  ...["timeout", "key", "changes", "gate.binds", "gate.depends_on", "gate.grants"],
]);

export function readingAt(at: Place): Reading {
  if (at[0] === "inputs") return at[2] === "default" ? "exact" : "text";

  const [key, inner, innermost] = belowStep(at);
  if (key === "each" && inner === "in") return typeof innermost === "number" ? "exact" : "text";

  if (textKeys.has(key) || textKeys.has(`${key}.${inner}`)) return "text";

  const isBound = at.at(-2) === "operator" && (at.at(-1) === "min" || at.at(-1) === "max");

  return isBound || at.some((part) => valueKeys.has(part)) ? "value" : "typed";
}

/** A number as a workflow or a card holds it at that place. A whole number is never rounded. */
export function numberInDocument(number: ExactNumber, at: Place): JsonNumber {
  const reading = readingAt(at);
  if (reading === "exact") return number;

  return reading === "value" || /^-?\d+$/.test(number.digits) ? simplified(number) : toDouble(number);
}

/** The rest of a place after the innermost step that holds it. */
export function belowStep(at: Place): Place {
  let start = 0;
  while (at[start] === (start === 0 ? "steps" : "parallel") && typeof at[start + 1] === "number") start += 2;

  return at.slice(start);
}
