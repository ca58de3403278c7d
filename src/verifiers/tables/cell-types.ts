// Converts a cell of a CSV file or a sheet to the type that its slot's schema asks for.

import { isNumber } from "../../core/exact-number.ts";
import { getOwn, isObject, type Json } from "../../core/json.ts";
import { readJsonText } from "../../core/json-value.ts";
import type { Fallible } from "../../core/result.ts";
import { parseNumber } from "./number.ts";
import { type Notation, quoteCell } from "./table.ts";

/** JSON Schema's types, with `integer` as `number`. It is empty if the schema names none. */
export type JsonTypes = ReadonlySet<string>;

/** The keywords that imply each type, for a schema that has no `type`. */
const implied: Readonly<Record<string, readonly string[]>> = {
  object: ["properties", "required", "additionalProperties"],
  array: ["items", "prefixItems", "minItems", "maxItems"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
};

const nouns: Readonly<Record<string, string>> = {
  number: "a number, with no unit",
  boolean: "true or false",
  object: "a JSON object",
  array: "a JSON array",
};

export function listSchemaTypes(root: Json | undefined): JsonTypes {
  const types = new Set<string>();
  const schemas = new Set<unknown>([root]);

  for (const schema of schemas) {
    if (!isObject(schema)) continue;

    const named = listOwnTypes(schema);
    for (const type of named) types.add(type === "integer" ? "number" : type);
    if (named.length > 0) continue;

    const parts = [schema.anyOf, schema.oneOf, schema.allOf].flat();
    for (const part of [...parts, resolveReference(schema.$ref, root)]) schemas.add(part);
  }

  return types;
}

function listOwnTypes(schema: Record<string, unknown>): string[] {
  if (schema.type !== undefined) return [schema.type].flat().map(String);
  if (Array.isArray(schema.enum)) return schema.enum.map(getJsonType);
  if (schema.const !== undefined) return [getJsonType(schema.const)];

  return Object.keys(implied).filter((type) => implied[type]?.some((keyword) => keyword in schema));
}

function resolveReference(reference: unknown, root: unknown): unknown {
  if (typeof reference !== "string" || !reference.startsWith("#/")) return undefined;

  const keys = reference.slice(2).split("/");
  return keys.reduce((node, key) => (isObject(node) ? getOwn(node, key) : undefined), root);
}

function getJsonType(value: unknown): string {
  if (value === null) return "null";
  if (isNumber(value)) return "number";

  return Array.isArray(value) ? "array" : typeof value;
}

/** Converts a cell to one of the types. A fault completes a sentence that starts with the column's name. */
export function convertToType(cell: Json, types: JsonTypes, notation: Notation): Fallible<Json> {
  if (types.size === 0 || (typeof cell !== "string" && types.has(getJsonType(cell)))) return { value: cell };

  const text = typeof cell === "string" ? cell : formatAsDisplayed(cell);
  if (types.has("string") && types.size === (types.has("null") ? 2 : 1)) return { value: text };

  const number = types.has("number") ? parseNumber(text, notation) : undefined;
  if (number) return number;

  const truth = types.has("boolean") ? parseBoolean(text) : undefined;
  if (truth !== undefined) return { value: truth };

  const json = readJsonText(text.trim());
  if ("value" in json && types.has(getJsonType(json.value))) return json;
  if ("guess" in json && types.has(getJsonType(json.guess))) return { fault: json.fault };

  if (types.has("string")) return { value: text };
  if ("fault" in json && /^\s*[[{]/.test(text)) return { fault: json.fault };

  const wanted = [...types].map((type) => getOwn(nouns, type) ?? type).join(" or ");
  return { fault: `is ${quoteCell(text)}. Write ${wanted}` };
}

export function parseBoolean(text: string): boolean | undefined {
  if (/^(true|yes|y|t|1)$/i.test(text.trim())) return true;

  return /^(false|no|n|f|0)$/i.test(text.trim()) ? false : undefined;
}

/** Formats a cell as a spreadsheet shows it. Numbers get 15 digits, so 0.1 + 0.2 is 0.3. */
function formatAsDisplayed(cell: Json): string {
  if (typeof cell !== "number") return String(cell).toUpperCase();

  return String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(15)));
}
