// Parses numbers as people write them in spreadsheets: with a decimal point or comma, and grouped digits.

import { withPlainNumbers } from "../../core/exact-json.ts";
import { compareNumbers, isNumber, type JsonNumber, numberFromDigits } from "../../core/exact-number.ts";
import type { Fallible } from "../../core/result.ts";
import { type Notation, quoteCell } from "./table.ts";

type Mark = "." | ",";

/** For each decimal mark: a sign, whole digits that may be grouped, a fraction and an exponent. */
const forms: Readonly<Record<Mark, RegExp>> = {
  ".": /^([-+−]?)(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?(e[-+]?\d+)?$/i,
  ",": /^([-+−]?)(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d+))?(e[-+]?\d+)?$/i,
};

/**
 * A number as programs write it. One with exactly three decimals is excluded, because they may be a group of
 * digits.
 */
const plainNumber = /^-?(?:0|[1-9]\d{0,19})(?:\.(?:\d\d?|\d{4,20}))?$/;

const maxNumberLength = 400;

/** Parses a cell as a number. Returns a fault if it is ambiguous, and `undefined` if it is not a number. */
export function parseNumber(text: string, notation: Notation): Fallible<JsonNumber> | undefined {
  const { point, comma } = parseBothWays(text);

  if (point === undefined || comma === undefined || compareNumbers(point, comma) === 0) {
    const value = point ?? comma;
    return value === undefined ? undefined : { value };
  }

  if (notation === ",") return { value: comma };
  if (notation === "." || (notation === "unstated" && text.includes("."))) return { value: point };

  const [fraction, whole] = withPlainNumbers(text.includes(".") ? [point, comma] : [comma, point]);
  return {
    fault: `is ${quoteCell(text)}, which may mean ${whole} or ${fraction}. Write ${whole}, or ${text.trim()}0 for the fraction`,
  };
}

/** Detects the decimal mark from a column's unambiguous numbers. Returns `otherwise` if there are none. */
export function detectNotation(texts: readonly string[], otherwise: Notation): Notation {
  const marks = new Set<Mark>();

  for (const text of texts) {
    const { point, comma } = parseBothWays(text);

    if (point !== undefined && comma === undefined) marks.add(".");
    if (comma !== undefined && point === undefined) marks.add(",");
  }

  return marks.size > 1 ? "either" : ([...marks][0] ?? otherwise);
}

/** Parses text once with each decimal mark. Plain numbers and words take a short path. */
function parseBothWays(text: string): { point: JsonNumber | undefined; comma: JsonNumber | undefined } {
  if (plainNumber.test(text)) {
    const point = numberFromDigits(text);
    return { point, comma: text.includes(".") ? undefined : point };
  }
  if (text.length > maxNumberLength || /[a-df-z]/i.test(text)) return { point: undefined, comma: undefined };

  const plain = normalizeNumberText(text);
  return { point: parseWithMark(".", plain), comma: parseWithMark(",", plain) };
}

/** Converts full-width digits to ASCII, and an accountant's `(5)` or `5-` to `-5`. */
function normalizeNumberText(text: string): string {
  return text
    .trim()
    .replace(/[\uff01-\uff5e]/g, (character) => character.normalize("NFKC"))
    .replace(/^\((.+)\)$|^(.+)-$/, "-$1$2");
}

function parseWithMark(mark: Mark, text: string): JsonNumber | undefined {
  const match = forms[mark].exec(text);
  if (!match) return undefined;

  const [, sign, whole = "", fraction = "", exponent = ""] = match;
  if (whole === "" && fraction === "") return undefined;

  const minus = sign === "-" || sign === "−" ? "-" : "";
  const units = whole.replace(/\D/g, "").replace(/^0+/, "") || "0";
  const number = numberFromDigits(`${minus}${units}${fraction && `.${fraction}`}${exponent}`);

  return isNumber(number) ? number : undefined;
}
