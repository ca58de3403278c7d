// Checks an operation's input for the front doors that have no parser of their own.
import { ProvisoError } from "../../core/error.ts";
import type { AnyInput, Operation } from "./define.ts";

/** Returns the members that the operation takes, parsed. Any others are left out. */
export function parseInput({ input }: Pick<Operation, "input">, given: AnyInput): AnyInput {
  const parsed = input.strip().safeParse(given);
  if (parsed.success) return parsed.data;

  throw new ProvisoError(
    "USAGE",
    parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}.`).join(" "),
  );
}
