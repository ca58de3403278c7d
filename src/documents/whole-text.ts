import type { Got } from "../core/result.ts";
import type { Extraction } from "./extraction.ts";
import { normalized } from "./typography.ts";
import { unitsOf } from "./units.ts";

const joined = new WeakMap<Extraction, Got<string>>();

/** A document's words on one line, so that a phrase is found in any format and wherever the lines break. */
export function wholeTextOf(extraction: Extraction): Got<string> {
  const text = joined.get(extraction) ?? join(extraction);
  joined.set(extraction, text);

  return text;
}

/** Text with a page left out would pass `not_contains` for words that nobody looked for. */
function join(extraction: Extraction): Got<string> {
  const unread = "pages" in extraction && extraction.pages.find(({ text }) => text.trim() === "");
  if (unread) {
    return {
      fault: `page ${unread.number} has no text, and may be a scan. Run OCR on the file, or remove the page if it is blank`,
    };
  }

  const lines = unitsOf(extraction).map(({ text }) => text);
  const value = normalized(lines.join("\n").replace(/(?<=\p{L})[-\u2010]\n(?=\p{L})/gu, "-"));

  return value === "" ? { fault: "the document has no text, and may be a scan" } : { value };
}
