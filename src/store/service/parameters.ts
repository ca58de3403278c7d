// Keeps NUL characters out of the server's tables.

import { ProvisoError } from "../../core/error.ts";
import type { Parameter } from "./tables.ts";

/** PostgreSQL cannot keep a NUL in text, and SQLite gives such text back cut short. In JSON it is escaped. */
export function hasNul(parameters: readonly Parameter[]): boolean {
  return parameters.some((value) => typeof value === "string" && value.includes("\0"));
}

export function refuseNul(parameters: readonly Parameter[]): readonly Parameter[] {
  if (!hasNul(parameters)) return parameters;

  throw new ProvisoError("IDENTIFIER_INVALID", "A name or an id holds a NUL character. Leave it out.");
}
