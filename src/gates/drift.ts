import type { Subjects } from "../core/digest.ts";
import { own } from "../core/json.ts";

export type ChangeKind = "added" | "removed" | "changed";

/** The keys that were added, removed or changed, sorted. */
export function drift(before: Subjects, after: Subjects): string[] {
  if (before === after) return [];

  const changed: string[] = [];

  for (const key of Object.keys(before)) {
    if (before[key] !== after[key]) changed.push(key);
  }
  for (const key of Object.keys(after)) {
    if (!Object.hasOwn(before, key)) changed.push(key);
  }

  return changed.sort();
}

export function changeOf(key: string, before: Subjects, after: Subjects): ChangeKind {
  if (own(before, key) === undefined) return "added";

  return own(after, key) === undefined ? "removed" : "changed";
}
