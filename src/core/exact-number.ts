// Numbers that keep their digits, for JSON values that a double would round or reformat.

import { randomUUID } from "node:crypto";
import { compareNumber, splitNumber } from "lossless-json";

/** A number in JSON: a plain one wherever that prints the digits that were read. */
export type JsonNumber = number | ExactNumber;

/** Set while `withDigits` runs. */
let writing: { marker?: string } | undefined;

/**
 * A JSON number that a JavaScript number would print with other digits, such as 9007199254740993.
 * Arithmetic on it throws, so that it is never rounded by accident.
 *
 * ```ts
 * const pay: Handler = ({ id }) => fetch(`${api}/orders/${id}/pay`, { method: "POST" });
 * ```
 */
export class ExactNumber {
  /** The number as JSON writes it. */
  readonly digits: string;

  constructor(digits: string) {
    if (!/^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(digits))
      throw new TypeError(`${digits} is no JSON number`);

    this.digits = digits;
    Object.defineProperty(this, "digits", { writable: false });
  }

  toString(): string {
    return this.digits;
  }

  /** `JSON.stringify` cannot write the digits as a number, so it writes them as a string. */
  toJSON(): string {
    if (!writing) return this.digits;

    writing.marker ??= randomUUID();
    return writing.marker + this.digits;
  }

  valueOf(): never {
    throw new TypeError(
      `A JavaScript number cannot hold ${this.digits}. Use its digits member: BigInt(n.digits), or Number(n.digits) to round it.`,
    );
  }
}

/** Runs a JSON serializer that calls `toJSON`, and puts each `ExactNumber` in its text as a number. */
export function withDigits(serialize: () => string | undefined): string {
  const outer = writing;
  const current: NonNullable<typeof writing> = {};
  writing = current;

  try {
    const text = serialize() ?? "null";
    return current.marker ? text.replace(new RegExp(`"${current.marker}([^"]+)"`, "g"), "$1") : text;
  } finally {
    writing = outer;
  }
}

/** `digits` must be a JSON number. */
export function numberFromDigits(digits: string): JsonNumber {
  const double = Number(digits);

  return String(double) === digits ? double : new ExactNumber(digits);
}

/** Whether it is a number of either kind that lies in the range of a double. */
export function isNumber(value: unknown): value is JsonNumber {
  return Number.isFinite(value instanceof ExactNumber ? toDouble(value) : value);
}

export function isWhole(value: JsonNumber): boolean {
  if (typeof value === "number") return Number.isInteger(value);

  const { digits, exponent } = splitNumber(value.digits);
  return exponent >= digits.length - 1;
}

/** The nearest double. */
export function toDouble(value: JsonNumber): number {
  return typeof value === "number" ? value : Number(value.digits);
}

/** A plain number if only the spelling differs, as for 1.10. */
export function simplifyNumber(value: ExactNumber): JsonNumber {
  const double = toDouble(value);

  return Number.isFinite(double) && compareNumbers(value, double) === 0 ? double : value;
}

/** Negative, zero or positive, by their decimal values. */
export function compareNumbers(a: JsonNumber, b: JsonNumber): number {
  return typeof a === "number" && typeof b === "number" ? a - b : compareNumber(String(a), String(b));
}

/** One spelling for each value, so that equal numbers are written alike. */
export function normalizeNumber(value: ExactNumber): JsonNumber {
  const simple = simplifyNumber(value);
  if (typeof simple === "number") return simple;

  const { sign, digits, exponent } = splitNumber(value.digits);
  return new ExactNumber(`${sign}${digits}e${exponent - digits.length + 1}`);
}
