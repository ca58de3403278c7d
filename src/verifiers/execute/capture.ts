import { hash } from "node:crypto";
import type { Json } from "../../core/json.ts";
import type { Verifier } from "../card/verifier.ts";

/** What a result may show of a value, by the card's `context_capture`. `undefined` is nothing. */
export function captured({ capture }: Verifier, value: Json | undefined): Json | undefined {
  if (value === undefined || capture === "redact") return undefined;

  return capture === "hash" ? hash("sha256", JSON.stringify(value), "hex") : value;
}
