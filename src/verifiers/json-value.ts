import { messageOf } from "../core/error.ts";
import type { Json } from "../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../core/json-depth.ts";
import type { Got } from "./evidence.ts";

const tooDeep = `is nested more than ${maxJsonDepth} levels deep`;

/** A fault here reads on from the name of the thing, as in "is not JSON". */
export function jsonFromText(text: string): Got<Json> {
  if (isTooDeep(text)) return { fault: tooDeep };
  if (text.trim() === "") return { fault: "is empty" };

  try {
    return { value: JSON.parse(text) as Json };
  } catch (error) {
    return { fault: `is not JSON: ${messageOf(error)}` };
  }
}

/** Why a program's value is not JSON. Serializing it instead would quietly turn NaN into null. */
export function notJsonFault(value: unknown, depth = 0): string | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean") return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : cannotHold(String(value));
  if (typeof value !== "object") return cannotHold(`a value of type ${typeof value}`);

  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind !== "Object" && kind !== "Array") return cannotHold(`a ${kind}`);
  if (depth >= maxJsonDepth) return tooDeep;

  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    const fault = notJsonFault(item, depth + 1);
    if (fault) return fault;
  }

  return undefined;
}

function cannotHold(what: string): string {
  return `holds ${what}, which JSON cannot`;
}
