import type { Extraction } from "../../documents/extraction.ts";
import { blockText } from "../../documents/units.ts";
import { Headings, type Outline, type Passage } from "./passage.ts";
import { piecesOf } from "./pieces.ts";

/** A PDF by its pages, and a Word document by its paragraphs and tables. */
export function splitDocument(extraction: Extraction): Outline {
  const headings = new Headings();
  const passages: Passage[] = [];

  function add(whole: string, unit: Passage["unit"], number: number): void {
    for (const { text } of piecesOf(whole.toWellFormed().split(/\r?\n/))) {
      passages.push({ text, trail: headings.trail, unit, first: number, last: number });
    }
  }

  if (extraction.format === "pdf") for (const { number, text } of extraction.pages) add(text, "page", number);

  for (const [at, block] of extraction.format === "docx" ? extraction.blocks.entries() : []) {
    const style = block.kind === "paragraph" ? /^(?:title|heading ?(\d))$/i.exec(block.style ?? "") : null;

    if (style) headings.enter(Number(style[1] ?? 0), blockText(block));
    else add(blockText(block), "paragraph", at + 1);
  }

  return { passages, headings: headings.all };
}
