import type { Place } from "./document.ts";

/**
 * How an unquoted number or boolean is read. `text` keeps its spelling, so `1.10` stays `1.10`.
 * `exact` keeps its type but, as a template will print it, refuses one that prints another way.
 */
export type Reading = "text" | "exact" | "typed";

const textKeys = new Set<unknown>([
  ...["name", "description", "env", "id", "run", "probe", "files_exist", "call", "requires", "lock", "on"],
  ...["timeout", "key", "changes", "gate.binds", "gate.depends_on", "gate.grants"],
]);

export function readingAt(at: Place): Reading {
  if (at[0] === "inputs") return at[2] === "default" ? "exact" : "text";

  const [key, inner, innermost] = belowStep(at);
  if (key === "each" && inner === "in") return typeof innermost === "number" ? "exact" : "text";

  return textKeys.has(key) || textKeys.has(`${key}.${inner}`) ? "text" : "typed";
}

/** The rest of a place after the innermost step that holds it. */
export function belowStep(at: Place): Place {
  let start = 0;
  while (at[start] === (start === 0 ? "steps" : "parallel") && typeof at[start + 1] === "number") start += 2;

  return at.slice(start);
}
