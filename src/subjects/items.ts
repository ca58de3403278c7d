// Lists the items of a step's `each`.

import { text as readText } from "node:stream/consumers";
import { computeJsonDigest } from "../core/digest.ts";
import { errorMessage } from "../core/error.ts";
import { readJson, stringifyExact } from "../core/exact-json.ts";
import type { Json } from "../core/json.ts";
import { asDigested, readOutput } from "../journal/outputs.ts";
import { createScope } from "../journal/scope.ts";
import type { RunState } from "../journal/state.ts";
import type { ItemSource, Step } from "../workflow/plan.ts";
import { lookUp } from "../workflow/template.ts";
import { parsePath } from "../workflow/value-path.ts";
import { isFileEntry, renderBinds } from "./entries.ts";
import type { FileSnapshot } from "./files.ts";

export interface EachItem {
  /** The value's digest, so that an item keeps its results when it moves in the list. */
  readonly key: string;
  readonly value: Json;
  readonly label: string;
}

/** The items of a step's `each`, or why they cannot be listed. */
export type EachListing = { readonly items: readonly EachItem[] } | { readonly fault: string };

export const maxItems = 100_000;
export const maxListFileBytes = 64 * 1024 * 1024;

export async function listItems(
  step: Step,
  source: ItemSource,
  state: RunState,
  snapshot: FileSnapshot,
): Promise<EachListing> {
  try {
    const values = await readValues(step, source, state, snapshot);
    if (typeof values === "string") return { fault: values };
    if (values.length > maxItems)
      return { fault: `each has ${values.length} items; the limit is ${maxItems}` };

    return { items: toItems(values, state) };
  } catch (error) {
    return { fault: `the items cannot be listed: ${errorMessage(error)}` };
  }
}

async function readValues(
  step: Step,
  source: ItemSource,
  state: RunState,
  snapshot: FileSnapshot,
): Promise<readonly Json[] | string> {
  const scope = createScope(state, step);

  switch (source.kind) {
    case "list":
      return source.items;

    case "value":
      return findUnreadyOutput(source.path, state) ?? parseList(lookUp(source.path, scope), source.path);

    case "file": {
      const { path } = source;
      const { files, missing } = await snapshot.expand([{ kind: "path", text: path }]);
      const [[found, file] = [], other] = files;
      if (found === undefined || !file || other) return `${path} ${missing[0]?.reason ?? "is not one file"}`;
      if (file.size > maxListFileBytes) return `${path} is over the limit of 64 MiB for a list`;

      return parseList(await readText(snapshot.read(found)), path, /\.json$/i.test(path));
    }

    case "files": {
      const { files, missing } = await snapshot.expand(renderBinds(source.binds, scope).filter(isFileEntry));
      return missing[0] ? `${missing[0].key} ${missing[0].reason}` : [...files.keys()].sort();
    }
  }
}

/**
 * Why the step output at `path` cannot be used yet. An absent or truncated list must not be read as a shorter
 * one.
 */
function findUnreadyOutput(path: string, state: RunState): string | undefined {
  const parsed = parsePath(path);
  const step = parsed?.root === "output" ? state.plan.byId.get(parsed.step) : undefined;
  if (!step) return undefined;

  const output = readOutput(state, step);

  return "fault" in output ? `${path} ${output.fault}` : undefined;
}

/** Text is a JSON array if it starts as one, and otherwise has an item on each line that is not blank. */
function parseList(value: Json | undefined, name: string, isJsonFile = false): readonly Json[] | string {
  if (typeof value !== "string") return Array.isArray(value) ? value : `${name} is no list`;

  const text = value.trim();
  if (/[\0\ufffd]/.test(text)) return `${name} is not UTF-8 text`;
  if (text.startsWith("```")) return `${name} is wrapped in a Markdown fence: leave only the list`;

  const isJson = text.startsWith("[");
  if (!isJson && isJsonFile) return `${name} is no JSON array: it does not start with "["`;
  if (!isJson) return text.split(/[\r\n]+/).flatMap((line) => line.trim() || []);

  const read = readJson(text);
  if ("value" in read) return read.value as readonly Json[];

  return read.kind === "not_json" ? `${name} starts with "[" but is no JSON array` : `${name} ${read.fault}`;
}

function toItems(values: readonly Json[], state: RunState): readonly EachItem[] {
  const seen = new Map<string, number>();

  return values.map((value) => {
    const digest = computeJsonDigest(asDigested(state, value));
    const repeats = seen.get(digest) ?? 0;
    seen.set(digest, repeats + 1);

    const label = typeof value === "string" ? value : stringifyExact(value);

    return { key: repeats === 0 ? digest : `${digest}#${repeats}`, value, label };
  });
}
