import Papa from "papaparse";
import type { Extraction } from "./extraction.ts";
import { textOf } from "./text.ts";
import { Unreadable } from "./unreadable.ts";

/** A row that is not empty, and the lines of the file that it spans, counted from 1. */
export interface CsvRecord {
  readonly cells: readonly string[];
  readonly start: number;
  readonly end: number;
}

// A tie goes to the earlier one: commas are the likeliest to be part of the values.
const separators = ["\t", ";", ","];

/** The line with which a file tells Excel its separator. */
const hint = /^\uFEFF?"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n|$)/i;

const sampleLength = 64 * 1024;

export function extractCsv(bytes: Uint8Array): Extraction {
  return { format: "csv", rows: recordsOf(textOf(bytes)).map(({ cells }) => cells) };
}

/** The separator of a file that starts with `text`, and the length of its `sep=` line, or 0. */
export function separatorOf(text: string): { separator: string; skip: number } {
  const stated = hint.exec(text);
  if (stated) return { separator: stated[1] as string, skip: stated[0].length };

  const sample = text.slice(0, sampleLength);
  const [best] = separators
    .map((separator) => fitOf(sample, separator))
    .filter(({ separator, split, rows }) => separator === "," || split * 2 > rows)
    .sort((a, b) => b.split - a.split || b.alike - a.alike || b.width - a.width);

  return { separator: best?.separator ?? ",", skip: 0 };
}

/** How many rows a separator splits, and how many of those have the commonest width. */
function fitOf(sample: string, separator: string) {
  const { data } = Papa.parse<string[]>(sample, { delimiter: separator, preview: 100, skipEmptyLines: true });
  const counts = new Map<number, number>();

  const split = data.filter((row) => row.length > 1);
  for (const { length } of split) counts.set(length, (counts.get(length) ?? 0) + 1);

  const [width, alike] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [1, 0];

  return { separator, rows: data.length, split: split.length, alike, width };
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
