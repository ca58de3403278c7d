import type { Got } from "../core/result.ts";
import type { Extraction } from "./extraction.ts";
import { normalizeText } from "./typography.ts";
import { splitIntoUnits } from "./units.ts";

const cache = new WeakMap<Extraction, Got<string>>();

/** A document's words on one line, so that a phrase is found in any format and wherever the lines break. */
export function getWholeText(extraction: Extraction): Got<string> {
  const text = cache.get(extraction) ?? joinText(extraction);
  cache.set(extraction, text);

  return text;
}

/** Text with a page left out would pass `not_contains` for words that nobody looked for. */
function joinText(extraction: Extraction): Got<string> {
  const unread = "pages" in extraction && extraction.pages.find(({ text }) => text.trim() === "");
  if (unread) {
    return {
      fault: `page ${unread.number} has no text, and may be a scan. Run OCR on the file, or remove the page if it is blank`,
    };
  }

  const lines = splitIntoUnits(extraction).map(({ text }) => text);
  const value = normalizeText(lines.join("\n").replace(/(?<=\p{L})[-\u2010]\n(?=\p{L})/gu, "-"));

  return value === "" ? { fault: "the document has no text, and may be a scan" } : { value };
}
