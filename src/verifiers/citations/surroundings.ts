// The lines or spreadsheet cells around a citation, for display.

import type { Sheet } from "../../documents/extraction.ts";
import { cellContent } from "../../documents/units.ts";
import { addressOf, positionOf } from "../../documents/xlsx/references.ts";
import { type Marked, markedAt, spanOf } from "./mark.ts";

export interface Line {
  readonly number: number;
  readonly cited: boolean;
  readonly text: Marked;
}

export interface Grid {
  readonly columns: readonly string[];
  readonly rows: readonly { readonly number: number; readonly cells: readonly string[] }[];
  readonly cited: { readonly column: string; readonly row: number; readonly content: Marked };
}

const neighbours = 3;
const mostLines = 200;
const lineReach = 500;
const cellReach = 80;

/** The cited lines and their neighbours. If very many are cited, it starts at the quote. */
export function linesAround(
  lines: readonly string[],
  { start, end }: { readonly start: number; readonly end: number },
  quote: string | undefined,
): Line[] {
  const cited = lines.slice(start - 1, end).join("\n");
  const span = spanOf(cited, quote);
  const quotedAt = start + cited.slice(0, span?.start ?? 0).split("\n").length - 1;

  const from = Math.max(1, (end - start < mostLines ? start : quotedAt) - neighbours);
  const to = Math.min(lines.length, end + neighbours, from + mostLines + 2 * neighbours);
  const shown: Line[] = [];
  let offset = 0;

  for (let number = Math.min(from, start); number <= to; number++) {
    const line = lines[number - 1] ?? "";
    const isCited = number >= start && number <= end;
    const overlaps = isCited && span && span.start < offset + line.length && span.end > offset;
    const part = overlaps ? { start: Math.max(0, span.start - offset), end: span.end - offset } : undefined;

    if (number >= from) shown.push({ number, cited: isCited, text: markedAt(line, part, lineReach) });
    if (isCited) offset += line.length + 1;
  }

  return shown;
}

/** A small grid of cells around the sheet's cell at `index`. */
export function gridAround({ cells }: Sheet, index: number, quote: string | undefined): Grid | undefined {
  const cell = cells[index];
  if (!cell) return undefined;

  const at = positionOf(cell.address);
  const byAddress = new Map(cells.map((each) => [each.address, each]));
  const lettersOf = (column: number): string => addressOf({ row: 1, column }).slice(0, -1);
  const columns = near(at.column, 3, 1).map(lettersOf);
  const content = cellContent(cell);

  function shownAt(address: string): string {
    const { value, error } = byAddress.get(address) ?? {};

    return markedAt(String(value ?? error ?? ""), undefined, cellReach).after;
  }

  return {
    columns,
    rows: near(at.row, 4, 1).map((number) => ({
      number,
      cells: columns.map((column) => shownAt(`${column}${number}`)),
    })),
    cited: {
      column: lettersOf(at.column),
      row: at.row,
      content: markedAt(content, spanOf(content, quote), lineReach),
    },
  };
}

/**
 * A run of row or column numbers. Callers ask for more before than after, because labels are left of and
 * above a figure.
 */
function near(centre: number, before: number, after: number): number[] {
  const first = Math.max(1, centre - before);

  return Array.from({ length: before + after + 1 }, (_, index) => first + index);
}
