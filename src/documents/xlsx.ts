import type { Cell, Extraction } from "./extraction.ts";
import { type Meter, textMeter } from "./limits.ts";
import { openPackage, type Part } from "./office/package.ts";
import { textIn } from "./office/paragraph.ts";
import { addressOf, filled, type Position, positionOf } from "./office/references.ts";
import { child, type Element, isOn, prefixed, within } from "./office/xml.ts";

interface Workbook {
  readonly strings: readonly string[];
  /** The time at which serial numbers start. */
  readonly epoch: number;
  readonly meter: Meter;
}

type SharedFormulas = Map<string, { readonly text: string; readonly from: Position }>;

const dayMs = 86_400_000;

export async function extractXlsx(bytes: Uint8Array): Promise<Extraction> {
  const { main, root } = await openPackage(bytes, "workbook");

  const strings: string[] = [];
  main.ofType("sharedStrings")?.read({ name: "si", visit: (item) => strings.push(unescaped(textIn(item))) });

  const is1904 = isOn(child(root, "workbookPr")?.attributes.date1904);
  const book = { strings, epoch: Date.parse(is1904 ? "1904-01-01" : "1899-12-30"), meter: textMeter() };

  const sheets = within(child(root, "sheets"), "sheet").map((sheet) => ({
    name: book.meter(unescaped(sheet.attributes.name ?? "")),
    cells: cellsOf(main.withId(prefixed(sheet, "id")), book),
  }));

  return { format: "xlsx", sheets };
}

function cellsOf(sheet: Part, book: Workbook): Cell[] {
  const found: { at: Position; cell: Cell }[] = [];
  const shared: SharedFormulas = new Map();
  let row = 0;

  // A row or cell that states no position follows the one before it.
  const visit = ({ attributes, children }: Element) => {
    row = Number(attributes.r ?? row + 1);
    let at: Position = { row, column: 0 };

    for (const element of children.filter(({ name }) => name === "c")) {
      at = element.attributes.r ? positionOf(element.attributes.r) : { row, column: at.column + 1 };

      const cell = cellOf(element, at, formulaOf(child(element, "f"), at, shared), book);
      if (cell) found.push({ at, cell });
    }
  };
  sheet.read({ name: "row", visit });

  return found.sort((a, b) => a.at.row - b.at.row || a.at.column - b.at.column).map(({ cell }) => cell);
}

function cellOf(element: Element, at: Position, formula: string | null, book: Workbook): Cell | undefined {
  const error = element.attributes.t === "e" ? (child(element, "v")?.text ?? null) : null;
  const value = error === null ? storedValue(element, book) : null;
  if ((value === null || value === "") && formula === null && error === null) return undefined;

  const address = addressOf(at);
  book.meter(`${address}${value ?? error ?? ""}${formula ?? ""}`);

  return { address, value, formula, error };
}

function storedValue(cell: Element, book: Workbook): Cell["value"] {
  const type = cell.attributes.t;
  const stored = child(cell, "v")?.text;

  if (type === "inlineStr") return unescaped(textIn(child(cell, "is") ?? cell));
  if (type === "str" && stored !== undefined) return unescaped(stored);
  if (!stored?.trim()) return null;
  if (type === "b") return isOn(stored.trim());

  if (type === "s") {
    const text = book.strings[Number(stored)];
    if (text === undefined) throw new Error(`its shared string ${stored} is missing`);

    return text;
  }

  const number = type === "d" ? serialOf(stored, book.epoch) : Number(stored);
  if (!Number.isFinite(number)) throw new Error(`a cell holds ${stored} as a number`);

  return number;
}

/** Strict files spell dates and times as ISO 8601, in no time zone. */
function serialOf(iso: string, epoch: number): number {
  const plain = iso.replace(/^T|Z$/g, "");
  if (!plain.includes("-")) return Date.parse(`1970-01-01T${plain}Z`) / dayMs;

  return (Date.parse(plain.includes("T") ? `${plain}Z` : plain) - epoch) / dayMs;
}

function formulaOf(element: Element | undefined, at: Position, shared: SharedFormulas): string | null {
  if (element === undefined) return null;

  const { t: type, si: index = "" } = element.attributes;
  if (type !== "shared") return element.text || null;
  if (element.text) shared.set(index, { text: element.text, from: at });

  const first = shared.get(index);

  return first ? filled(first.text, first.from, at) : null;
}

/** Excel writes a character that XML cannot hold as `_x000D_`. */
function unescaped(text: string): string {
  return text
    .replace(/_x([\da-f]{4})_/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .toWellFormed();
}
