// The interface of a tool for a card's agent, and paging that keeps results within the size limit.

import type { JsonObject } from "../../core/json.ts";
import type { Fallible } from "../../core/result.ts";

export interface AgentTool {
  readonly description: string;
  /** A JSON Schema. Arguments are validated against it before `run` is called. */
  readonly parameters: JsonObject;
  run(args: JsonObject): Promise<Fallible<object>>;
}

/** The size limit of a tool's result, measured as JSON. */
export const maxResultBytes = 64 * 1024;

export function buildParameters(properties: JsonObject, required: readonly string[]): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}

export function measureJson(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/**
 * Returns as many items from `start` as fit in one result together with `rest`, and where the next page
 * starts.
 */
export function takePage<T>(
  items: readonly T[],
  start: number,
  rest: object,
): { page: T[]; next: number | null } {
  let room = maxResultBytes - measureJson(rest) - 64;
  let end = start;

  for (; end < items.length; end++) {
    room -= measureJson(items[end]) + 1;
    if (room < 0 && end > start) break;
  }

  return { page: items.slice(start, end), next: end < items.length ? end : null };
}
