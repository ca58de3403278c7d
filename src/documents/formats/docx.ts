// Extracts the paragraphs and tables of a Word document.

import type { Block, DocumentContent } from "../extraction.ts";
import { createTextCounter, type TextCounter } from "../limits.ts";
import { openPackage } from "../office/package.ts";
import { readParagraphs, readParagraphText } from "../office/paragraph.ts";
import { findChild, findDescendants, getPrefixedAttribute, type XmlElement } from "../office/xml.ts";
import { UnreadableDocumentError } from "../unreadable.ts";

export async function extract(bytes: Uint8Array): Promise<DocumentContent<"blocks">> {
  const { root } = await openPackage(bytes, "document");
  const countText = createTextCounter();

  if (findDescendants(root, "altChunk").length > 0) {
    throw new UnreadableDocumentError(
      "the document embeds text in another format; open it in Word and save it again",
    );
  }

  const blocks = findDescendants(findChild(root, "body"), "p", "tbl").flatMap((element) =>
    element.name === "p" ? readParagraph(element, countText) : readTable(element, countText),
  );

  return { blocks };
}

function readParagraph(paragraph: XmlElement, countText: TextCounter): Block[] {
  const text = readParagraphText(paragraph);
  if (text.trim() === "") return [];

  return [
    { kind: "paragraph", text: countText(text), style: getProperty(paragraph, "pPr", "pStyle") ?? null },
  ];
}

function readTable(table: XmlElement, countText: TextCounter): Block[] {
  const rows = findDescendants(table, "tr")
    .filter((row) => !findChild(row, "trPr", "del"))
    .map((row) => readCells(row, countText));

  return [{ kind: "table", rows }];
}

/** Word leaves out the cells that a span covers. They are put back, so that columns line up. */
function readCells(row: XmlElement, countText: TextCounter): string[] {
  const cells: string[] = [];
  const pad = (count: number) => {
    for (let left = count; left > 0; left--) cells.push(countText(""));
  };

  pad(Number(getProperty(row, "trPr", "gridBefore") ?? 0));
  for (const cell of findDescendants(row, "tc")) {
    cells.push(countText(isCovered(cell) ? "" : readParagraphs(cell).join("\n")));
    pad(Number(getProperty(cell, "tcPr", "gridSpan") ?? 1) - 1);
  }
  pad(Number(getProperty(row, "trPr", "gridAfter") ?? 0));

  return cells;
}

function isCovered(cell: XmlElement): boolean {
  return ["vMerge", "hMerge"].some(
    (name) => findChild(cell, "tcPr", name) && getProperty(cell, "tcPr", name) !== "restart",
  );
}

function getProperty(element: XmlElement, ...path: string[]): string | undefined {
  return getPrefixedAttribute(findChild(element, ...path), "val");
}
