import { findUnstorableValue, readJson } from "../core/exact-json.ts";
import type { Json } from "../core/json.ts";

export const deepest = 64;

/**
 * Parses JSON from a model, refusing what is ambiguous or cannot be stored. A fault completes the sentence
 * "The reply ...".
 */
export function readModelJson(text: string): { readonly value: Json } | { readonly fault: string } {
  const read = readJson(text, deepest);
  if ("fault" in read) return { fault: read.fault };

  const fault = findUnstorableValue(read.value);

  return fault ? { fault } : read;
}
