// Reads the text of paragraphs in Word, PowerPoint and Excel files.

import { findDescendants, type XmlElement } from "./xml.ts";

const marks = new Map([
  ["tab", "\t"],
  ["ptab", "\t"],
  ["br", "\n"],
  ["cr", "\n"],
  ["noBreakHyphen", "-"],
]);

/** Tracked deletions and moves, phonetic guides, and properties (where `tab` is a tab stop). */
const skippedElements = new Set(["del", "moveFrom", "rt", "rPh", "pPr", "rPr"]);

/** Reads a paragraph or rich string, with all tracked changes accepted. */
export function readParagraphText(element: XmlElement): string {
  return element.children.map(readRun).join("");
}

function readRun(element: XmlElement): string {
  if (element.name === "t") return element.text;
  if (skippedElements.has(element.name)) return "";

  // A paragraph within a paragraph belongs to a text box.
  if (element.name === "p") return `\n${readParagraphText(element)}\n`;

  return marks.get(element.name) ?? readParagraphText(element);
}

/** Reads the paragraphs inside an element, and leaves out blank ones. */
export function readParagraphs(element: XmlElement | undefined): string[] {
  return findDescendants(element, "p")
    .map(readParagraphText)
    .filter((text) => text.trim() !== "");
}
