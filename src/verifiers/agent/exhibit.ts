import { isObject, type Json } from "../../core/json.ts";
import type { Extraction } from "../extract/extraction.ts";
import { unitsOf } from "../extract/units.ts";
import type { Locator } from "../result.ts";
import { type Given, pointerOf, textOf } from "./given.ts";

/** Evidence as a model sees it inside a fence. */
export interface Exhibit {
  readonly slots: readonly string[];
  /** What a locator in it looks like, if that is known. */
  readonly cite?: string;
  readonly text: string;
}

const page = '{"page": N}';
const lines = '{"lines": {"start": N, "end": N}}';
const label = "the label above the text";

export function exhibitOf(given: Given): Exhibit {
  const slots = given.sources;
  if ("media" in given) return { slots, cite: page, text: `(the attached ${given.media.format} file)` };

  const { path, value } = given;
  const pointer = pointerOf(path);
  if (pointer !== undefined) {
    return { slots, cite: `${JSON.stringify({ json_pointer: pointer })} or below`, text: textOf(value) };
  }

  const shown = path.root === "output" && slots.length === 1 ? extracted(value, path.selectors) : undefined;
  return { slots, text: textOf(value), ...shown };
}

/** An extract step's output, with its places spelled out: a model cannot be trusted to count. */
function extracted(value: Json, selectors: readonly unknown[]): Omit<Exhibit, "slots"> | undefined {
  const [first, ...deeper] = selectors;
  const isText = isObject(first) && first.field === "text" && deeper.length === 0;

  if (isText && typeof value === "string") return { cite: lines, text: numbered(value, 1) };
  if (first !== undefined || !isObject(value) || Object.keys(value).length !== 2) return undefined;

  if (value.format === "json" && "value" in value) {
    return { cite: '{"json_pointer": ""} or below', text: JSON.stringify(value.value) };
  }

  const units = unitsIn(value);
  if (units[0] === undefined) return undefined;

  return { cite: "lines" in units[0].locator ? lines : label, text: units.map(labelled).join("\n") };
}

/** Any step may return an object with a `format`, and one that is no extraction has no units. */
function unitsIn(value: object): ReturnType<typeof unitsOf> {
  try {
    return unitsOf(value as Extraction) ?? [];
  } catch {
    return [];
  }
}

function labelled({ locator, text }: { readonly locator: Locator; readonly text: string }): string {
  return "lines" in locator ? numbered(text, locator.lines.start) : `${JSON.stringify(locator)}\n${text}`;
}

function numbered(text: string, first: number): string {
  return text
    .split(/\r\n|\r|\n/)
    .map((line, index) => `${first + index}| ${line}`)
    .join("\n");
}
