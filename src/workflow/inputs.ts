import { ProvisoError } from "../core/error.ts";
import { getOwn, type Json, type JsonObject } from "../core/json.ts";
import { didYouMean, quote } from "./nearest.ts";
import { copyJson, UnreadableValueError } from "./plain-json.ts";
import type { WorkflowDocument } from "./schema.ts";

/**
 * Returns a value for every declared input, given or default. Throws if one is unknown, missing or not JSON.
 */
export function resolveInputs(
  document: WorkflowDocument,
  given: Readonly<Record<string, unknown>>,
): JsonObject {
  const declared = document.inputs ?? {};
  const names = Object.keys(declared);

  const unknown = Object.keys(given).find(
    (name) => given[name] !== undefined && !Object.hasOwn(declared, name),
  );
  if (unknown !== undefined) throw createUnknownInputError(document, unknown, names);

  const values = names.map((name) => {
    const value = getOwn(given, name);
    return [name, value === undefined ? declared[name]?.default : copyInput(name, value)] as const;
  });

  const missing = values.filter(([, value]) => value === undefined).map(([name]) => name);
  if (missing.length > 0) throw createMissingInputsError(document, missing);

  return Object.fromEntries(values) as JsonObject;
}

function copyInput(name: string, value: unknown): Json {
  try {
    return copyJson(value);
  } catch (error) {
    if (!(error instanceof UnreadableValueError)) throw error;

    const subject = error.diagnostic.at.length > 0 ? `A part of input "${name}"` : `Input "${name}"`;
    throw new ProvisoError("INPUT_INVALID", `${subject} ${error.message}. Give a plain JSON value.`);
  }
}

function createUnknownInputError(
  document: WorkflowDocument,
  name: string,
  names: readonly string[],
): ProvisoError {
  const known = names.length > 0 ? ` Its inputs are ${names.join(", ")}.` : " It declares no inputs.";

  return new ProvisoError(
    "INPUT_UNKNOWN",
    `Workflow ${quote(document.name)} has no input ${quote(name)}.${didYouMean(name, names) || known}`,
  );
}

function createMissingInputsError(document: WorkflowDocument, names: readonly string[]): ProvisoError {
  const flags = names.map((name) => `--input ${name}=VALUE`).join(" ");

  return new ProvisoError(
    "INPUT_MISSING",
    `Workflow ${quote(document.name)} needs a value for ${names.join(", ")}. Add ${flags}.`,
  );
}
