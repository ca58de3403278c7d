import { stringifyExact } from "../core/exact-json.ts";
import { isContainer, type Json } from "../core/json.ts";
import type { Block, Cell, Extraction, Rows, Sheet, Slide } from "./extraction.ts";
import type { Locator } from "./locator.ts";
import { linesOf, textOf } from "./text.ts";

/** A piece of a document, with the locator that cites it. */
export interface Unit {
  readonly locator: Locator;
  readonly text: string;
}

/** A JSON container that is longer than this is given member by member. */
const maxJsonUnit = 2000;

/** Pass a CSV file's `bytes` to get its own lines: without them, each row counts as one line. */
export function unitsOf(extraction: Extraction, bytes?: Uint8Array): readonly Unit[] {
  if ("pages" in extraction) {
    return extraction.pages.map(({ number, text }) => ({ locator: { page: number }, text }));
  }
  if ("slides" in extraction) {
    return extraction.slides.map((slide) => ({ locator: { slide: slide.number }, text: slideText(slide) }));
  }
  if ("blocks" in extraction) {
    return extraction.blocks.map((block, index) => pointed(`/blocks/${index}`, blockText(block)));
  }
  if ("sheets" in extraction) {
    return extraction.sheets.flatMap((sheet, at) =>
      sheet.cells.map((cell, index) => pointed(`/sheets/${at}/cells/${index}`, cellText(sheet, cell))),
    );
  }
  if ("rows" in extraction) {
    return lineUnits(bytes ? linesOf(textOf(bytes)) : extraction.rows.map((row) => row.join(",")));
  }

  return "value" in extraction ? jsonUnits(extraction.value, "") : lineUnits(linesOf(extraction.text));
}

export function slideText({ title, paragraphs, tables, notes }: Slide): string {
  return [title, ...paragraphs, ...tables.map(({ rows }) => tableText(rows)), notes]
    .filter(Boolean)
    .join("\n");
}

export function blockText(block: Block): string {
  return block.kind === "paragraph" ? block.text : tableText(block.rows);
}

function tableText(rows: Rows): string {
  return rows.map((row) => row.join(" | ")).join("\n");
}

/** "Totals!B4: 1200 (=SUM(B1:B3))". */
export function cellText(sheet: Sheet, cell: Cell): string {
  return `${sheet.name}!${cell.address}: ${cellContent(cell)}`;
}

export function cellContent({ value, formula, error }: Cell): string {
  return `${value ?? error ?? ""}${formula === null ? "" : ` (=${formula})`}`;
}

function lineUnits(lines: readonly string[]): Unit[] {
  return lines.flatMap((text, index) =>
    text.trim() === "" ? [] : { locator: { lines: { start: index + 1, end: index + 1 } }, text },
  );
}

function jsonUnits(value: Json, pointer: string): Unit[] {
  if (typeof value === "string") return [pointed(pointer, value)];

  if (!isContainer(value) || roomAfter(value, maxJsonUnit) >= 0)
    return [pointed(pointer, stringifyExact(value))];

  return Object.entries(value).flatMap(([key, member]) =>
    jsonUnits(member, `${pointer}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`),
  );
}

/** Stops as soon as the room is used up, so that no level pays for all that lies below it. */
function roomAfter(value: Json, room: number): number {
  if (!isContainer(value)) return room - String(value).length - 3;

  let left = room - 2;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    left = roomAfter((value as Record<string, Json>)[key] as Json, left - String(key).length);
    if (left < 0) break;
  }

  return left;
}

function pointed(pointer: string, text: string): Unit {
  return { locator: { json_pointer: pointer }, text };
}
