// Copies a value from a program or a YAML file into plain JSON, within the size limits.

import { findUnstorableValue } from "../core/exact-json.ts";
import { ExactNumber, numberFromDigits } from "../core/exact-number.ts";
import type { Json } from "../core/json.ts";
import type { Diagnostic, DocumentPath } from "./document.ts";
import { ExpansionCounter } from "./limits.ts";

/** Thrown to end a walk over a document at a mistake that makes the rest of it unreadable. */
export class UnreadableValueError extends Error {
  readonly diagnostic: Diagnostic;

  constructor(at: DocumentPath, message: string) {
    super(message);
    this.diagnostic = { at, message };
  }
}

/**
 * Makes a deep copy that the caller cannot change later and that JSON can store exactly. Members that are
 * `undefined` are left out. Throws `UnreadableValueError`, whose message follows the value's name.
 */
export function copyJson(
  root: unknown,
  numberAt = (number: ExactNumber, _at: DocumentPath): Json => number,
): Json {
  const counter = new ExpansionCounter();
  const at: DocumentPath[number][] = [];

  function copy(given: unknown): Json {
    const value = typeof given === "bigint" ? numberFromDigits(String(given)) : given;
    const reason = counter.count(at.length, value) ?? describeNonJson(value);
    if (reason) throw new UnreadableValueError(at, reason);

    if (value instanceof ExactNumber) return numberAt(value, at);
    if (typeof value !== "object" || value === null) return value as Json;
    if (Array.isArray(value)) return Array.from(value, copyAt);

    const members = Object.entries(value).filter((entry) => entry[1] !== undefined);
    for (const entry of members) entry[1] = copyAt(entry[1], copy(entry[0]) as string);

    return Object.fromEntries(members);
  }

  function copyAt(value: unknown, key: DocumentPath[number]): Json {
    at.push(key);
    const copied = copy(value);
    at.pop();

    return copied;
  }

  return copy(root);
}

function describeNonJson(value: unknown): string | undefined {
  if (value === null || typeof value === "boolean" || Array.isArray(value)) return undefined;
  if (typeof value === "string") return value.isWellFormed() ? undefined : "holds half a surrogate pair";
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `is ${value}, which is no JSON`;
  if (value instanceof ExactNumber) return findUnstorableValue(value);
  if (typeof value !== "object") return `has the type ${typeof value}, which is no JSON`;

  const prototype = Object.getPrototypeOf(value);
  const plain = prototype === null || Object.getPrototypeOf(prototype) === null;

  return plain ? undefined : "is an instance of a class, which is no JSON";
}
