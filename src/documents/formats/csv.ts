import { type CsvRecord, parseCsv } from "../csv/records.ts";
import { detectSeparator } from "../csv/separator.ts";
import type { Content } from "../extraction.ts";
import { textOf } from "../text.ts";
import { Unreadable } from "../unreadable.ts";

export function extract(bytes: Uint8Array): Content<"rows"> {
  return { rows: readCsvRecords(bytes).map(({ cells }) => cells) };
}

/** Reads a whole file. One malformed row makes it unreadable. */
export function readCsvRecords(bytes: Uint8Array): CsvRecord[] {
  const text = textOf(bytes).replace(/\r\n?/g, "\n");
  const { records } = parseCsv(text, detectSeparator(text));

  const line = records.find(({ isMalformed }) => isMalformed)?.start;
  if (line === undefined) return records;

  throw new Unreadable(`the CSV has a quotation mark that is misplaced or not closed, from line ${line}`);
}
