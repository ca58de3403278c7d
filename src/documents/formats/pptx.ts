// Extracts the titles, text, tables and speaker notes of a PowerPoint file.

import type { DocumentContent, Rows, Slide } from "../extraction.ts";
import { checkPageCount, createTextCounter, type TextCounter } from "../limits.ts";
import { openPackage, type PackagePart } from "../office/package.ts";
import { readParagraphs } from "../office/paragraph.ts";
import { findChild, findDescendants, getPrefixedAttribute, isTrue, type XmlElement } from "../office/xml.ts";

export async function extract(bytes: Uint8Array): Promise<DocumentContent<"slides">> {
  const { main, root } = await openPackage(bytes, "presentation");
  const countText = createTextCounter();

  // This list has the order of the show. The parts' names have only the order in which the slides were made.
  const listed = findDescendants(findChild(root, "sldIdLst"), "sldId");
  checkPageCount(listed.length, "slides");

  const slides: Slide[] = [];
  for (const entry of listed) {
    slides.push(
      await readSlide(await main.getById(getPrefixedAttribute(entry, "id")), slides.length + 1, countText),
    );
  }

  return { slides };
}

async function readSlide(part: PackagePart, number: number, countText: TextCounter): Promise<Slide> {
  const slide = await part.read();
  const shapes = findDescendants(slide, "sp");
  const heading = shapes.find((shape) => ["title", "ctrTitle"].includes(getPlaceholderType(shape)));

  return {
    number,
    title: countText(readParagraphs(heading).join("\n")) || null,
    paragraphs: shapes
      .filter((shape) => shape !== heading)
      .flatMap(readParagraphs)
      .map(countText),
    tables: findDescendants(slide, "tbl").map((table) => ({ rows: readTableRows(table, countText) })),
    notes: countText(await readNotes(part)),
  };
}

function readTableRows(table: XmlElement, countText: TextCounter): Rows {
  const isCovered = ({ attributes }: XmlElement) => isTrue(attributes.hMerge) || isTrue(attributes.vMerge);

  return findDescendants(table, "tr").map((row) =>
    findDescendants(row, "tc").map((cell) =>
      countText(isCovered(cell) ? "" : readParagraphs(cell).join("\n")),
    ),
  );
}

/** Reads only the body of a notes page, which also holds a header, a date and the slide's number. */
async function readNotes(slide: PackagePart): Promise<string> {
  const notes = await slide.findByType("notesSlide");

  return findDescendants(await notes?.read(), "sp")
    .filter((shape) => getPlaceholderType(shape) === "body")
    .flatMap(readParagraphs)
    .join("\n");
}

function getPlaceholderType(shape: XmlElement): string {
  return findChild(shape, "nvSpPr", "nvPr", "ph")?.attributes.type ?? "";
}
