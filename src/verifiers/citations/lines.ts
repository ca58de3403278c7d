// Resolves citations by line number in text and CSV files.

import type { Fallible } from "../../core/result.ts";
import type { CsvRecord } from "../../documents/csv/records.ts";
import type { Media } from "../../documents/media.ts";
import { decodeDocument, splitLines } from "../../documents/text.ts";
import type { Location } from "./resolved-location.ts";

interface Lines {
  readonly start: number;
  readonly end: number;
}

// Cached, because a verdict may cite one large file many times.
const lineCache = new WeakMap<Media, readonly string[]>();
const recordCache = new WeakMap<Media, readonly CsvRecord[]>();

/**
 * Resolves a range of lines. They are counted in the file as it was saved, so they match what an editor
 * shows.
 */
export function locateLines(media: Media, { start, end }: Lines): Fallible<Location> {
  const lines = lineCache.get(media) ?? splitLines(decodeDocument(media.bytes));
  lineCache.set(media, lines);

  const place = start === end ? `line ${start}` : `lines ${start}-${end}`;
  if (start < 1 || end < start || end > lines.length) {
    return { fault: `there ${start === end ? "is" : "are"} no ${place} (the file has ${lines.length})` };
  }

  return { value: { place, text: () => lines.slice(start - 1, end).join("\n") } };
}

/**
 * Reads a range as CSV row numbers, and returns those rows with their real line numbers. A check that was
 * given a CSV file's `rows` saw no blank lines, separators or quotation marks, so it can only count rows.
 */
export async function locateCsvRows(media: Media, { start, end }: Lines) {
  const { readCsvRecords } = await import("../../documents/formats/csv.ts");
  const records = recordCache.get(media) ?? readCsvRecords(media.bytes);
  recordCache.set(media, records);

  const [first, last] = [records[start - 1], records[end - 1]];
  if (first === undefined || last === undefined) return undefined;

  const rows = records.slice(start - 1, end).map(({ cells }) => cells.join(","));

  return { lines: { start: first.start, end: last.end }, text: rows.join("\n") };
}
