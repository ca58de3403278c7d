import type * as z from "zod";
import { ProvisoError } from "../core/error.ts";
import { parseJson } from "../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../core/json-depth.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });
const loneSurrogate = /\p{Cs}/u;
const mostIssues = 10;
const longestIssue = 300;

/** No body at all reads as `{}`, so a route whose members are all optional needs none. */
export function parseBody<T>(schema: z.ZodType<T>, bytes: Uint8Array): T {
  const text = bytes.length === 0 ? "{}" : textOf(bytes);
  if (isTooDeep(text)) throw invalid(`The body nests more than ${maxJsonDepth} levels deep.`);

  const value = parseJson(text);
  if (value === undefined) throw invalid("The body is not valid JSON.");

  demandCanonical(value);
  return conforming(schema, value, "body");
}

export function parseQuery<T>(schema: z.ZodType<T>, target: string): T {
  const start = target.indexOf("?");
  const entries = [...new URLSearchParams(start < 0 ? "" : target.slice(start))];
  const members = Object.fromEntries(entries);

  if (Object.keys(members).length < entries.length) throw invalid("The query gives a parameter twice.");

  return conforming(schema, members, "query");
}

function textOf(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw invalid("The body is not valid UTF-8.");
  }
}

/** JSON can spell two things that have no RFC 8785 form, and so no digest. */
function demandCanonical(value: unknown): void {
  if (typeof value === "string") {
    if (loneSurrogate.test(value)) throw invalid("The body holds a lone surrogate, which is no character.");
  } else if (typeof value === "number") {
    if (!Number.isFinite(value)) throw invalid("The body holds a number too large for a double.");
  } else if (Array.isArray(value)) {
    for (const item of value) demandCanonical(item);
  } else if (typeof value === "object" && value !== null) {
    for (const key in value) {
      demandCanonical(key);
      demandCanonical((value as Record<string, unknown>)[key]);
    }
  }
}

function conforming<T>(schema: z.ZodType<T>, value: unknown, part: "body" | "query"): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;

  const problems = parsed.error.issues.slice(0, mostIssues).map(({ path, message }) => ({
    message: `${[part, ...path].join(".")}: ${message}`.slice(0, longestIssue),
  }));

  throw new ProvisoError("REQUEST_INVALID", `The request is not valid at ${problems[0]?.message}.`, problems);
}

function invalid(message: string): ProvisoError {
  return new ProvisoError("REQUEST_INVALID", message);
}
