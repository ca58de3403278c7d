import type { Digest, Subjects } from "../../../core/digest.ts";
import { getOwn } from "../../../core/json.ts";
import { diffSubjects, listPathPrefixes, toLinkKey, toModeKey } from "../../../gates/drift.ts";
import type { SubjectSet } from "../../../gates/subject-set.ts";
import type { Masker } from "../../../process/mask.ts";
import { maxKeptBytes } from "../../../subjects/kept-content.ts";
import { hopSeparator } from "../../../subjects/snapshot/attributes.ts";
import type { SubjectVersion } from "./remote-content.ts";

interface EarlierContent {
  read(key: string, digest: Digest, largest: number): Promise<SubjectVersion | undefined>;
}

/**
 * Returns a function that describes a file's changes other than to its content, such as "mode: now
 * executable".
 */
export async function createAttributeDescriber(
  before: Subjects,
  after: SubjectSet,
  content: EarlierContent | undefined,
  masker: Masker,
): Promise<(key: string) => string | undefined> {
  const changed = new Set(diffSubjects(before, after.subjects));
  const earlier = new Map<string, string>();

  for (const key of changed) {
    const digest = key.startsWith(toLinkKey("")) ? getOwn(before, key) : undefined;
    if (digest === undefined) continue;

    const bytes = (await content?.read(key, digest, maxKeptBytes))?.bytes;
    earlier.set(key, bytes ? Buffer.from(bytes).toString() : "a target that was not kept");
  }

  function describeMode(key: string): string[] {
    if (!changed.has(toModeKey(key))) return [];

    const mode = after.found.get(toModeKey(key))?.text;
    if (mode === undefined) return ["mode: no longer executable"];

    return [getOwn(before, key) === undefined ? `mode: ${mode}` : `mode: now ${mode}`];
  }

  function describeLink(path: string, key: string): string[] {
    if (!changed.has(toLinkKey(path))) return [];

    const name = path === key ? "link" : `link ${path}`;
    const [old, now] = [earlier.get(toLinkKey(path)), after.found.get(toLinkKey(path))?.text].map(formatHops);
    if (old && now) return [`${name}: ${old} -> ${now}`];

    return [now ? `${name}: to ${now}` : `${name}: no longer to ${old}`];
  }

  return (key) => {
    if (changed.size === 0) return undefined;

    const notes = after.found.has(key)
      ? [...describeMode(key), ...listPathPrefixes(key).flatMap((path) => describeLink(path, key))]
      : describeLink(key, key);

    return notes.length > 0 ? masker.text(notes.join("; ")) : undefined;
  };
}

function formatHops(text: string | undefined): string | undefined {
  const [target, ...further] = text?.split(hopSeparator) ?? [];

  return further.length > 0 ? `${target} (${further.join(", ")})` : target;
}
