// Splits an extraction into pieces of text that can each be cited: pages, slides, blocks, cells or lines.

import { stringifyExact } from "../core/exact-json.ts";
import { isContainer, type Json } from "../core/json.ts";
import type { Block, ExtractedCell, Extraction, Rows, Sheet, Slide } from "./extraction.ts";
import type { Locator } from "./locator.ts";
import { decodeDocument, splitLines } from "./text.ts";

/** A piece of a document, with the locator that cites it. */
export interface TextUnit {
  readonly locator: Locator;
  readonly text: string;
}

/** A JSON object or array that is longer than this is split into its members. */
const maxJsonUnit = 2000;

/** Pass a CSV file's `bytes` to get its own lines: without them, each row counts as one line. */
export function splitIntoUnits(extraction: Extraction, bytes?: Uint8Array): readonly TextUnit[] {
  if ("pages" in extraction) {
    return extraction.pages.map(({ number, text }) => ({ locator: { page: number }, text }));
  }
  if ("slides" in extraction) {
    return extraction.slides.map((slide) => ({ locator: { slide: slide.number }, text: formatSlide(slide) }));
  }
  if ("blocks" in extraction) {
    return extraction.blocks.map((block, index) => createPointerUnit(`/blocks/${index}`, formatBlock(block)));
  }
  if ("sheets" in extraction) {
    return extraction.sheets.flatMap((sheet, at) =>
      sheet.cells.map((cell, index) =>
        createPointerUnit(`/sheets/${at}/cells/${index}`, formatCell(sheet, cell)),
      ),
    );
  }
  if ("rows" in extraction) {
    return splitLineUnits(
      bytes ? splitLines(decodeDocument(bytes)) : extraction.rows.map((row) => row.join(",")),
    );
  }

  return "value" in extraction
    ? splitJsonUnits(extraction.value, "")
    : splitLineUnits(splitLines(extraction.text));
}

export function formatSlide({ title, paragraphs, tables, notes }: Slide): string {
  return [title, ...paragraphs, ...tables.map(({ rows }) => formatTableRows(rows)), notes]
    .filter(Boolean)
    .join("\n");
}

export function formatBlock(block: Block): string {
  return block.kind === "paragraph" ? block.text : formatTableRows(block.rows);
}

function formatTableRows(rows: Rows): string {
  return rows.map((row) => row.join(" | ")).join("\n");
}

/** Formats a cell as in "Totals!B4: 1200 (=SUM(B1:B3))". */
export function formatCell(sheet: Sheet, cell: ExtractedCell): string {
  return `${sheet.name}!${cell.address}: ${formatCellContent(cell)}`;
}

export function formatCellContent({ value, formula, error }: ExtractedCell): string {
  return `${value ?? error ?? ""}${formula === null ? "" : ` (=${formula})`}`;
}

function splitLineUnits(lines: readonly string[]): TextUnit[] {
  return lines.flatMap((text, index) =>
    text.trim() === "" ? [] : { locator: { lines: { start: index + 1, end: index + 1 } }, text },
  );
}

function splitJsonUnits(value: Json, pointer: string): TextUnit[] {
  if (typeof value === "string") return [createPointerUnit(pointer, value)];

  if (!isContainer(value) || subtractJsonSize(value, maxJsonUnit) >= 0)
    return [createPointerUnit(pointer, stringifyExact(value))];

  return Object.entries(value).flatMap(([key, member]) =>
    splitJsonUnits(member, `${pointer}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`),
  );
}

/**
 * Subtracts a value's approximate JSON length from `room`. It stops once the result is negative, to keep deep
 * values cheap.
 */
function subtractJsonSize(value: Json, room: number): number {
  if (!isContainer(value)) return room - String(value).length - 3;

  let left = room - 2;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    left = subtractJsonSize((value as Record<string, Json>)[key] as Json, left - String(key).length);
    if (left < 0) break;
  }

  return left;
}

function createPointerUnit(pointer: string, text: string): TextUnit {
  return { locator: { json_pointer: pointer }, text };
}
