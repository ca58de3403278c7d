// Compares two sets of subjects, and builds the keys of a file's mode and links.

import type { Subjects } from "../core/digest.ts";
import { getOwn } from "../core/json.ts";

export type ChangeKind = "added" | "removed" | "changed";

/** Whether the key names a file's mode or a link. Users see such a change under the file's own name. */
export function isAttributeKey(key: string): boolean {
  return key.startsWith("mode:") || key.startsWith("link:");
}

export function toModeKey(key: string): string {
  return `mode:${key}`;
}

export function toLinkKey(key: string): string {
  return `link:${key}`;
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
export function listPathPrefixes(key: string): string[] {
  return key.split("/").map((_, index, names) => names.slice(0, index + 1).join("/"));
}

/** The keys that were added, removed or changed, sorted. To show them to a user, see `listChangedKeys`. */
export function diffSubjects(before: Subjects, after: Subjects): string[] {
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

/** The keys that differ, sorted, with each changed mode or link replaced by the files that it affects. */
export function listChangedKeys(before: Subjects, after: Subjects): string[] {
  const keys = diffSubjects(before, after);
  const attributes = new Set(keys.filter(isAttributeKey));
  if (attributes.size === 0) return keys;

  const changed = new Set(keys);

  for (const key of Object.keys({ ...before, ...after })) {
    for (const attribute of [toModeKey(key), ...listPathPrefixes(key).map(toLinkKey)]) {
      if (!attributes.has(attribute)) continue;

      changed.delete(attribute);
      changed.add(key);
    }
  }

  return [...changed].sort();
}

export function classifyChange(key: string, before: Subjects, after: Subjects): ChangeKind {
  if (getOwn(before, key) === undefined) return "added";

  return getOwn(after, key) === undefined ? "removed" : "changed";
}
