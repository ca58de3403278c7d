import { isObject, type Json } from "../../core/json.ts";
import type { Extraction } from "../extract/extraction.ts";
import { linesOf } from "../extract/text.ts";
import { type Unit, unitsOf } from "../extract/units.ts";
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

  if (isText && typeof value === "string") return extracted({ format: "text", text: value }, []);
  if (first !== undefined || !isObject(value) || Object.keys(value).length !== 2) return undefined;

  if (value.format === "json" && "value" in value) {
    return { cite: '{"json_pointer": ""} or below', text: JSON.stringify(value.value) };
  }

  const units = unitsIn(value);
  if (units[0] === undefined) return undefined;

  return { cite: "lines" in units[0].locator ? lines : label, text: units.map(labelled).join("\n") };
}

/** Any step may return an object with a `format`, and one that is no extraction has no units. */
function unitsIn(value: object): readonly Unit[] {
  try {
    return unitsOf(value as Extraction);
  } catch {
    return [];
  }
}

function labelled({ locator, text }: Unit): string {
  if (!("lines" in locator)) return `${JSON.stringify(locator)}\n${text}`;

  // A CSV row may hold line breaks, and is still cited by one number.
  return linesOf(text)
    .map((line) => `${locator.lines.start}| ${line}`)
    .join("\n");
}
