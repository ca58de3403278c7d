import { type Element, within } from "./xml.ts";

const marks = new Map([
  ["tab", "\t"],
  ["ptab", "\t"],
  ["br", "\n"],
  ["cr", "\n"],
  ["noBreakHyphen", "-"],
]);

/** Tracked deletions and moves, phonetic guides, and properties (where `tab` is a tab stop). */
const unread = new Set(["del", "moveFrom", "rt", "rPh", "pPr", "rPr"]);

/** The text of a paragraph or rich string, as it reads with all tracked changes accepted. */
export function textIn(element: Element): string {
  return element.children.map(pieceOf).join("");
}

function pieceOf(element: Element): string {
  if (element.name === "t") return element.text;
  if (unread.has(element.name)) return "";

  // A paragraph within a paragraph belongs to a text box.
  if (element.name === "p") return `\n${textIn(element)}\n`;

  return marks.get(element.name) ?? textIn(element);
}

/** The paragraphs below an element that are not blank. */
export function paragraphsIn(element: Element | undefined): string[] {
  return within(element, "p")
    .map(textIn)
    .filter((text) => text.trim() !== "");
}
