import type { Content, Rows, Slide } from "../extraction.ts";
import { checkPageCount, type Meter, textMeter } from "../limits.ts";
import { openPackage, type Part } from "../office/package.ts";
import { paragraphsIn } from "../office/paragraph.ts";
import { child, type Element, isOn, prefixed, within } from "../office/xml.ts";

export async function extract(bytes: Uint8Array): Promise<Content<"slides">> {
  const { main, root } = await openPackage(bytes, "presentation");
  const meter = textMeter();

  // This list is the order of the show. The parts' names keep the order in which slides were made.
  const listed = within(child(root, "sldIdLst"), "sldId");
  checkPageCount(listed.length, "slides");

  const slides: Slide[] = [];
  for (const entry of listed) {
    slides.push(await slideOf(await main.getById(prefixed(entry, "id")), slides.length + 1, meter));
  }

  return { slides };
}

async function slideOf(part: Part, number: number, meter: Meter): Promise<Slide> {
  const slide = await part.read();
  const shapes = within(slide, "sp");
  const heading = shapes.find((shape) => ["title", "ctrTitle"].includes(roleOf(shape)));

  return {
    number,
    title: meter(paragraphsIn(heading).join("\n")) || null,
    paragraphs: shapes
      .filter((shape) => shape !== heading)
      .flatMap(paragraphsIn)
      .map(meter),
    tables: within(slide, "tbl").map((table) => ({ rows: rowsOf(table, meter) })),
    notes: meter(await notesOf(part)),
  };
}

function rowsOf(table: Element, meter: Meter): Rows {
  const isCovered = ({ attributes }: Element) => isOn(attributes.hMerge) || isOn(attributes.vMerge);

  return within(table, "tr").map((row) =>
    within(row, "tc").map((cell) => meter(isCovered(cell) ? "" : paragraphsIn(cell).join("\n"))),
  );
}

/** A notes page also holds a header, a date and the slide's number, which nobody wrote as notes. */
async function notesOf(slide: Part): Promise<string> {
  const notes = await slide.findByType("notesSlide");

  return within(await notes?.read(), "sp")
    .filter((shape) => roleOf(shape) === "body")
    .flatMap(paragraphsIn)
    .join("\n");
}

function roleOf(shape: Element): string {
  return child(shape, "nvSpPr", "nvPr", "ph")?.attributes.type ?? "";
}
