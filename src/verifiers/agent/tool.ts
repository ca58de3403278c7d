import type { JsonObject } from "../../core/json.ts";
import type { Got } from "../../core/result.ts";

export interface Tool {
  readonly description: string;
  /** A JSON Schema. `run` gets only arguments that fit it. */
  readonly parameters: JsonObject;
  run(args: JsonObject): Promise<Got<object>>;
}

/** The most that a tool gives back to the model, as JSON. */
export const mostResultBytes = 64 * 1024;

export function parametersOf(properties: JsonObject, required: readonly string[]): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}

export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** As many items from `start` on as fit into one result beside `rest`, and where the next page starts. */
export function pageOf<T>(
  items: readonly T[],
  start: number,
  rest: object,
): { page: T[]; next: number | null } {
  let room = mostResultBytes - sizeOf(rest) - 64;
  let end = start;

  for (; end < items.length; end++) {
    room -= sizeOf(items[end]) + 1;
    if (room < 0 && end > start) break;
  }

  return { page: items.slice(start, end), next: end < items.length ? end : null };
}
