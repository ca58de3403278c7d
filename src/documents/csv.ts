import Papa from "papaparse";
import type { Extraction } from "./extraction.ts";
import { separatorOf } from "./separator.ts";
import { textOf } from "./text.ts";
import { Unreadable } from "./unreadable.ts";

/** A row that is not empty, and the lines of the file that it spans, counted from 1. */
export interface CsvRecord {
  readonly cells: readonly string[];
  readonly start: number;
  readonly end: number;
}

export function extractCsv(bytes: Uint8Array): Extraction {
  return { format: "csv", rows: recordsOf(textOf(bytes)).map(({ cells }) => cells) };
}

export function recordsOf(source: string): CsvRecord[] {
  const text = source.replace(/\r\n?/g, "\n");
  const { separator, skip } = separatorOf(text);
  const records: CsvRecord[] = [];
  let start = skip > 0 ? 2 : 1;

  Papa.parse<string[]>(text.slice(skip), {
    delimiter: separator,
    newline: "\n",
    step({ data: cells, errors }) {
      if (errors.length > 0) {
        throw new Unreadable(
          `the CSV has a quotation mark that is misplaced or not closed, from line ${start}`,
        );
      }

      const end = cells.reduce((line, cell) => line + breaksIn(cell), start);
      if (cells.some((cell) => cell.trim() !== "")) records.push({ cells, start, end });
      start = end + 1;
    },
  });

  return records;
}

function breaksIn(cell: string): number {
  return cell.includes("\n") ? cell.split("\n").length - 1 : 0;
}
