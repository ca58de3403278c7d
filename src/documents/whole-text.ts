import type { Fallible } from "../core/result.ts";
import type { Extraction } from "./extraction.ts";
import { normalizeText } from "./typography.ts";
import { splitIntoUnits } from "./units.ts";

const cache = new WeakMap<Extraction, Fallible<string>>();

/** Joins a document's text into one line, so that a phrase is found in any format and across line breaks. */
export function getWholeText(extraction: Extraction): Fallible<string> {
  const text = cache.get(extraction) ?? joinText(extraction);
  cache.set(extraction, text);

  return text;
}

/**
 * A page without text is a fault, because `not_contains` would otherwise pass for a page that was never read.
 */
function joinText(extraction: Extraction): Fallible<string> {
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
