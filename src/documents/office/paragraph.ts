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

/** The text of a paragraph or rich string, as it reads with all tracked changes accepted. */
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

/** The paragraphs below an element that are not blank. */
export function readParagraphs(element: XmlElement | undefined): string[] {
  return findDescendants(element, "p")
    .map(readParagraphText)
    .filter((text) => text.trim() !== "");
}
