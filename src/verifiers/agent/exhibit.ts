import { stringifyExact } from "../../core/exact-json.ts";
import type { Json } from "../../core/json.ts";
import type { Extraction } from "../../documents/extraction.ts";
import { linesOf } from "../../documents/text.ts";
import { type Unit, unitsOf } from "../../documents/units.ts";
import type { Selector } from "../card/verifier.ts";
import { type Given, pointerOf, textOf } from "./given.ts";

/** A piece of evidence, prepared to go between tags in a prompt. */
export interface Exhibit {
  readonly slots: readonly string[];
  /** Tells the model what a locator in this evidence looks like, if that is known. */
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

  const shown = given.extracted && path.root === "output" ? withPlaces(value, path.selectors) : undefined;
  return { slots, text: textOf(value), ...shown };
}

/**
 * Labels each part of an extract step's output with its locator, because a model cannot be trusted to
 * count.
 */
function withPlaces(
  value: Json,
  [first, ...deeper]: readonly Selector[],
): Omit<Exhibit, "slots"> | undefined {
  const isText = typeof first === "object" && first.field === "text" && deeper.length === 0;
  if (first !== undefined && !isText) return undefined;

  const extraction = (isText ? { format: "text", text: value } : value) as Extraction;
  if ("value" in extraction) {
    return { cite: '{"json_pointer": ""} or below', text: stringifyExact(extraction.value) };
  }

  const units = unitsOf(extraction);
  if (units[0] === undefined) return undefined;

  return { cite: "lines" in units[0].locator ? lines : label, text: units.map(labelled).join("\n") };
}

function labelled({ locator, text }: Unit): string {
  if (!("lines" in locator)) return `${JSON.stringify(locator)}\n${text}`;

  // A CSV row may contain line breaks, but it is still cited by one number.
  return linesOf(text)
    .map((line) => `${locator.lines.start}| ${line}`)
    .join("\n");
}
