import type { Readable } from "node:stream";
import { textIn } from "../../documents/office/paragraph.ts";
import { positionOf } from "../../documents/office/references.ts";
import { child, type Element, isOn, parseXml, within } from "../../documents/office/xml.ts";
import type { SharedTexts } from "./shared-texts.ts";
import { type GridRow, maxRowLength } from "./table.ts";

type Cell = GridRow["cells"][number];

/** What the cells of every sheet refer to. */
export interface Shared {
  readonly textAt: SharedTexts;
  /** Each cell style's number format. */
  readonly formats: readonly string[];
  /** The time at which serial numbers start. */
  readonly epoch: number;
}

export const maxColumns = 16_384;

export async function* rowsOfSheet(xml: Readable, shared: Shared): AsyncGenerator<GridRow[]> {
  let line = 0;

  for await (const elements of rowElementsOf(xml)) {
    for (const element of elements) {
      // A row or cell that states no position follows the one before it.
      line = Number(element.attributes.r ?? line + 1);

      // One cell at the far right makes a row long, so rows are not gathered.
      const cells = cellsOf(element, line, shared);
      if (cells.some((cell) => typeof cell !== "string" || cell.trim() !== "")) yield [{ line, cells }];
    }
  }
}

function cellsOf(row: Element, line: number, shared: Shared): Cell[] {
  const cells: Cell[] = [];
  let column = 0;

  for (const element of row.children.filter(({ name }) => name === "c")) {
    column = element.attributes.r ? positionOf(element.attributes.r).column : column + 1;
    if (column > maxColumns) throw new Error(`its row ${line} is too wide`);

    const cell = cellOf(element, shared);
    if (cell === "") continue;

    while (cells.length < column - 1) cells.push("");
    cells[column - 1] = cell;
  }

  return cells;
}

/** Parses the rows that each chunk completes. A `<` in text is always escaped, so a tag can be found by itself. */
async function* rowElementsOf(xml: Readable): AsyncGenerator<Element[]> {
  let rest = "";

  for await (const chunk of xml.setEncoding("utf8")) {
    const from = Math.max(0, rest.length - 64);

    rest += chunk;
    if (rest.length > maxRowLength) throw new Error("it has a row of more than 20 MiB");

    const last = [...rest.slice(from).matchAll(/<\/(?:\w+:)?row\s*>|<(?:\w+:)?row\b[^<>]*\/>/g)].at(-1);
    if (!last) continue;

    const end = from + last.index + last[0].length;
    yield within(
      parseXml(Buffer.from(`<rows>${rest.slice(rest.search(/<(?:\w+:)?row\b/), end)}</rows>`)),
      "row",
    );
    rest = rest.slice(end);
  }

  if (/<(?:\w+:)?row\b/.test(rest)) throw new Error("its last row is cut off");
}

function cellOf(cell: Element, shared: Shared): Cell {
  const { t: type, s: style = "0" } = cell.attributes;
  const stored = child(cell, "v")?.text ?? "";

  if (type === "inlineStr") return unescaped(textIn(child(cell, "is") ?? cell));
  if (type === "e") return { fault: `holds the error ${stored}. Correct its formula` };
  if (type === "str") return unescaped(stored);

  if (stored === "") {
    return child(cell, "f") ? { fault: "is a formula with no result. Open the workbook and save it" } : "";
  }

  if (type === "b") return isOn(stored);
  if (type === "d") return stored.replace(/T00:00:00(\.0+)?Z?$/, "");
  if (type === "s") return sharedCell(shared.textAt(Number(stored)));

  return formatted(Number(stored), shared.formats[Number(style)] ?? "", shared.epoch);
}

/** Dates, times and zero-padded codes are stored as numbers, which is not what their author sees. */
function formatted(value: number, format: string, epoch: number): Cell {
  if (!Number.isFinite(value)) return { fault: "holds a damaged number" };
  if (/^0{2,}$/.test(format) && Number.isInteger(value) && value >= 0)
    return String(value).padStart(format.length, "0");

  const code = format.replace(/"[^"]*"|[\\_*].|\[[^\]]*\]|general/gi, "");
  const isDuration = /\[(h+|m+|s+)\]/i.test(format);
  if (isDuration || !/[dmyhs]/i.test(code) || value < 0 || value > 2_958_465) return value;

  const [day = "", time = ""] = new Date(epoch + Math.round(value * 86_400) * 1000)
    .toISOString()
    .split(/[T.]/);
  if (value < 1 && !/[dy]/i.test(code)) return time;

  return time === "00:00:00" && !/h/i.test(code) ? day : `${day}T${time}`;
}

function sharedCell(text: string | undefined): Cell {
  return text === undefined ? { fault: "refers to a text that the workbook lacks" } : unescaped(text);
}

/** Excel writes a character that XML cannot hold as `_x000D_`. */
function unescaped(text: string): string {
  return text
    .replace(/_x([\da-f]{4})_/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replace(/\r\n?/g, "\n");
}
