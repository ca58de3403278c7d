// The shape of a verdict that code or a model returns: its parser, and its JSON Schema.

import { withDoubles } from "../../core/exact-json.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Fallible } from "../../core/result.ts";
import type { Verifier } from "../card/verifier.ts";
import type { Citation, Verdict } from "../result.ts";

type Dialect = Verifier["dialect"];

const outcomes = ["passed", "failed", "inconclusive"];
export const maxCitations = 1000;

type Shape = "string" | "integer" | "number" | { readonly [member: string]: Shape };

const locators: Readonly<Record<string, Shape>> = {
  page: "integer",
  slide: "integer",
  lines: { start: "integer", end: "integer" },
  json_pointer: "string",
  region: { page: "integer", x: "number", y: "number", width: "number", height: "number" },
};

/** Checks only the shape. `validateVerdict` checks that the cited locations exist. */
export function parseVerdict(given: Json, dialect: Dialect): Fallible<Verdict> {
  const value = withDoubles(given);
  const fault = checkVerdict(value, dialect);
  if (fault !== undefined) return { fault };

  const { outcome, reason, citations } = value as unknown as Verdict;

  return { value: { outcome, reason: reason.toWellFormed(), citations: citations.map(withoutNullQuote) } };
}

/** Strict structured output has no optional members, so a model writes `null` for no quote. */
function withoutNullQuote({ slot, locator, quote }: Citation): Citation {
  return typeof quote === "string" ? { slot, locator, quote } : { slot, locator };
}

function checkVerdict(value: Json, dialect: Dialect): string | undefined {
  const fault = checkMembers(value, "the verdict", ["outcome", "reason", "citations"]);
  if (fault !== undefined) return fault;

  const { outcome, reason, citations } = value as JsonObject;
  if (!outcomes.includes(outcome as string))
    return "the verdict's outcome is not passed, failed or inconclusive";
  if (typeof reason !== "string") return "the verdict's reason is not a string";
  if (!Array.isArray(citations)) return "the verdict's citations are not an array";
  if (citations.length > maxCitations) return `the verdict has more than ${maxCitations} citations`;

  return citations.map((each, index) => checkCitation(each, `citations[${index}]`, dialect)).find(Boolean);
}

function checkCitation(value: unknown, name: string, dialect: Dialect): string | undefined {
  const fault = checkMembers(value, name, ["slot", "locator"], dialect === "proviso/v1" ? ["quote"] : []);
  if (fault !== undefined) return fault;

  const { slot, locator, quote } = value as JsonObject;
  const [kind = "", ...others] = isObject(locator) ? Object.keys(locator) : [];
  const shape = getOwn(locators, kind);
  if (shape === undefined || others.length > 0) {
    return `${name}.locator must have exactly one of ${Object.keys(locators).join(", ")}`;
  }

  return (
    checkShape(slot, `${name}.slot`, "string") ??
    checkShape(quote ?? "", `${name}.quote`, "string") ??
    checkShape((locator as JsonObject)[kind], `${name}.locator.${kind}`, shape)
  );
}

function checkShape(value: unknown, name: string, shape: Shape): string | undefined {
  if (shape === "string") {
    return typeof value === "string" && value.isWellFormed() ? undefined : `${name} is not a string`;
  }
  if (shape === "integer") return Number.isInteger(value) ? undefined : `${name} is not a whole number`;
  if (shape === "number") return Number.isFinite(value) ? undefined : `${name} is not a number`;

  return (
    checkMembers(value, name, Object.keys(shape)) ??
    Object.entries(shape)
      .map(([member, inner]) => checkShape((value as JsonObject)[member], `${name}.${member}`, inner))
      .find(Boolean)
  );
}

function checkMembers(value: unknown, name: string, required: string[], optional: string[] = []) {
  if (!isObject(value)) return `${name} is not an object`;

  const missing = required.find((member) => !Object.hasOwn(value, member));
  if (missing !== undefined) return `${name} has no "${missing}"`;

  const extra = Object.keys(value).find((member) => !required.includes(member) && !optional.includes(member));

  return extra === undefined
    ? undefined
    : `${name} has an extra member ${JSON.stringify(extra.slice(0, 64))}`;
}

/**
 * The JSON Schema of a verdict. Providers' strict modes require closed objects with every member required.
 */
export function buildVerdictSchema(dialect: Dialect): JsonObject {
  const quote = {
    type: ["string", "null"],
    description: "Words copied exactly from the cited location. Null only when citing an image.",
  };
  const citation = buildClosedObject({
    slot: { type: "string" },
    locator: { anyOf: Object.entries(locators).map(([kind, shape]) => toSchema({ [kind]: shape })) },
    ...(dialect === "proviso/v1" ? { quote } : {}),
  });

  return buildClosedObject({
    outcome: { type: "string", enum: outcomes },
    reason: { type: "string" },
    citations: { type: "array", items: citation },
  });
}

function toSchema(shape: Shape): JsonObject {
  if (typeof shape === "string") return { type: shape };

  return buildClosedObject(
    Object.fromEntries(Object.entries(shape).map(([name, inner]) => [name, toSchema(inner)])),
  );
}

function buildClosedObject(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}
