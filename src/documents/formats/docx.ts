import type { Block, Content } from "../extraction.ts";
import { type Meter, textMeter } from "../limits.ts";
import { openPackage } from "../office/package.ts";
import { paragraphsIn, textIn } from "../office/paragraph.ts";
import { child, type Element, prefixed, within } from "../office/xml.ts";
import { Unreadable } from "../unreadable.ts";

export async function extract(bytes: Uint8Array): Promise<Content<"blocks">> {
  const { root } = await openPackage(bytes, "document");
  const meter = textMeter();

  if (within(root, "altChunk").length > 0) {
    throw new Unreadable("the document embeds text in another format; open it in Word and save it again");
  }

  const blocks = within(child(root, "body"), "p", "tbl").flatMap((element) =>
    element.name === "p" ? paragraphOf(element, meter) : tableOf(element, meter),
  );

  return { blocks };
}

function paragraphOf(paragraph: Element, meter: Meter): Block[] {
  const text = textIn(paragraph);
  if (text.trim() === "") return [];

  return [{ kind: "paragraph", text: meter(text), style: setting(paragraph, "pPr", "pStyle") ?? null }];
}

function tableOf(table: Element, meter: Meter): Block[] {
  const rows = within(table, "tr")
    .filter((row) => !child(row, "trPr", "del"))
    .map((row) => cellsOf(row, meter));

  return [{ kind: "table", rows }];
}

/** Word leaves out the cells that a span covers. They are put back, so that columns line up. */
function cellsOf(row: Element, meter: Meter): string[] {
  const cells: string[] = [];
  const pad = (count: number) => {
    for (let left = count; left > 0; left--) cells.push(meter(""));
  };

  pad(Number(setting(row, "trPr", "gridBefore") ?? 0));
  for (const cell of within(row, "tc")) {
    cells.push(meter(isCovered(cell) ? "" : paragraphsIn(cell).join("\n")));
    pad(Number(setting(cell, "tcPr", "gridSpan") ?? 1) - 1);
  }
  pad(Number(setting(row, "trPr", "gridAfter") ?? 0));

  return cells;
}

function isCovered(cell: Element): boolean {
  return ["vMerge", "hMerge"].some(
    (name) => child(cell, "tcPr", name) && setting(cell, "tcPr", name) !== "restart",
  );
}

function setting(element: Element, ...path: string[]): string | undefined {
  return prefixed(child(element, ...path), "val");
}
