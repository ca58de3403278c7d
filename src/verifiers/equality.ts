import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import { mapNumbers } from "../core/exact-json.ts";
import { normalized, withDigits } from "../core/exact-number.ts";
import type { Json } from "../core/json.ts";

/** The same for two values exactly when they are deeply equal. Numbers are equal by value: 1.10 is 1.1. */
export function equalityKeyOf(value: Json, replacer?: (key: string, value: unknown) => unknown): string {
  const text = withDigits(() => stringify(mapNumbers(value, normalized), replacer));

  // V8 hashes a very long string by its length alone, which would make a set of them quadratic.
  return text.length > 8192 ? `#${createHash("sha256").update(text).digest("hex")}` : text;
}
