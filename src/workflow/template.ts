// Parses and renders `${{ path }}` templates. A template only looks values up, and evaluates nothing.

import { readJson, stringifyExact } from "../core/exact-json.ts";
import { isContainer, isObject, type Json, type JsonObject, own } from "../core/json.ts";
import { limits } from "./limits.ts";
import { parsePath, type Selector, type ValuePath } from "./value-path.ts";

/** The values that a template can read. */
export interface Scope {
  inputs: JsonObject;
  step(id: string): { output: Json; status: string } | undefined;
  item?: Json;
  feedback: string;
}

export class MissingValue extends Error {
  override readonly name = "MissingValue";
  readonly path: string;
  readonly fault: string;

  constructor(path: string, fault = "has no value") {
    super(`\${{ ${path} }} ${fault}`);
    this.path = path;
    this.fault = fault;
  }
}

type Part = { readonly kind: "text" | "path" | "unclosed"; readonly text: string };

export const opening = "${{";

/** A template writes a literal `${{` as `${{ '${{' }}`. */
const quotedOpenings = [`'${opening}'`, `"${opening}"`];

export function lookUp(path: string, scope: Scope): Json | undefined {
  const parsed = parsePath(path);

  return parsed?.selectors.reduce(
    (from, selector) => select(typeof from === "string" ? jsonIn(from, path) : from, selector),
    rootValue(parsed, scope),
  );
}

/** Parses the text found at `path` as JSON. Returns `undefined` if it is not JSON. */
export function jsonIn(text: string, path: string): Json | undefined {
  const read = readJson(text);
  if ("value" in read) return read.value;
  if (read.kind === "not_json") return undefined;

  throw new MissingValue(path, `reads JSON that ${read.fault}`);
}

/** Inserts strings as they are, and other values as JSON. Inserted text is never scanned for placeholders. */
export function render(template: string, scope: Scope, escapeValue = (text: string) => text): string {
  let rendered = "";

  for (const { kind, text } of partsOf(template)) {
    rendered += kind === "path" ? escapeValue(textOf(valueAt(text, scope))) : text;

    if (kind === "path" && rendered.length > limits.characters)
      throw new MissingValue(text, "makes the text longer than 32 MiB. Pass so much in a file");
  }

  return rendered;
}

/** Renders every string in `value`. One that is exactly one placeholder keeps its value's type. */
export function renderJson(value: Json, scope: Scope): Json {
  if (typeof value === "string") {
    const path = solePath(value);
    return path === undefined ? render(value, scope) : valueAt(path, scope);
  }

  if (!isContainer(value)) return value;
  if (Array.isArray(value)) return value.map((item) => renderJson(item, scope));

  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, renderJson(item, scope)]));
}

export function isPlaceholder(template: string): boolean {
  return solePath(template) !== undefined;
}

/** The path of a template that is exactly one placeholder. */
export function solePath(template: string): string | undefined {
  const [first, second] = partsOf(template);

  return first?.kind === "path" && !second ? first.text : undefined;
}

export function pathsIn(template: string): string[] {
  return partsOf(template).flatMap(({ kind, text }) => (kind === "path" ? [text] : []));
}

export function isUnclosed(template: string): boolean {
  return partsOf(template).at(-1)?.kind === "unclosed";
}

function partsOf(template: string): Part[] {
  const parts: Part[] = [];
  let from = 0;

  for (let start = template.indexOf(opening); start >= 0; start = template.indexOf(opening, from)) {
    if (start > from) parts.push({ kind: "text", text: template.slice(from, start) });

    const end = template.indexOf("}}", start);
    if (end < 0) return [...parts, { kind: "unclosed", text: template.slice(start) }];

    const text = template.slice(start + opening.length, end).trim();
    parts.push(quotedOpenings.includes(text) ? { kind: "text", text: opening } : { kind: "path", text });
    from = end + 2;
  }

  if (from < template.length) parts.push({ kind: "text", text: template.slice(from) });
  return parts;
}

function valueAt(path: string, scope: Scope): Json {
  const value = lookUp(path, scope);
  if (value === undefined) throw new MissingValue(path);

  return value;
}

function textOf(value: Json): string {
  return typeof value === "string" ? value : stringifyExact(value);
}

function rootValue(path: ValuePath, scope: Scope): Json | undefined {
  switch (path.root) {
    case "input":
      return own(scope.inputs, path.name);
    case "output":
    case "status":
      return scope.step(path.step)?.[path.root];
    case "item":
    case "feedback":
      return scope[path.root];
  }
}

function select(value: Json | undefined, selector: Selector): Json | undefined {
  if (typeof selector === "number") return Array.isArray(value) ? value[selector] : undefined;

  return isObject(value) ? own(value as JsonObject, selector) : undefined;
}
