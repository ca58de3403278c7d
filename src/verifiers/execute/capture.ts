import { hash } from "node:crypto";
import { stringifyExact, withPlainNumbers } from "../../core/exact-json.ts";
import type { Json } from "../../core/json.ts";
import type { Verifier } from "../card/verifier.ts";

/**
 * Returns what a result may show of a value under the card's `context_capture`: the value, its hash, or
 * nothing.
 */
export function applyCapture({ capture }: Verifier, value: Json | undefined): Json | undefined {
  if (value === undefined || capture === "redact") return undefined;

  return capture === "hash" ? hash("sha256", stringifyExact(withPlainNumbers(value)), "hex") : value;
}
