// The JSON types, and small checks on them.

import { ExactNumber } from "./exact-number.ts";

export type Json = null | boolean | number | ExactNumber | string | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return isContainer(value) && !Array.isArray(value);
}

/** Whether it is an array or an object. */
export function isContainer(value: unknown): value is readonly Json[] | JsonObject {
  return typeof value === "object" && value !== null && !(value instanceof ExactNumber);
}

/**
 * `JSON.parse` that gives `undefined` for invalid text. For users' data, use `readJson`, which keeps numbers
 * exact.
 */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** Reads an own property, so that a user-chosen key such as `constructor` never reaches the prototype. */
export function getOwn<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
