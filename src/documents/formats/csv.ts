// Extracts the rows of a CSV file. Every cell stays text.

import { type CsvRecord, parseCsv } from "../csv/records.ts";
import { detectSeparator } from "../csv/separator.ts";
import type { DocumentContent } from "../extraction.ts";
import { decodeDocument } from "../text.ts";
import { UnreadableDocumentError } from "../unreadable.ts";

export function extract(bytes: Uint8Array): DocumentContent<"rows"> {
  return { rows: readCsvRecords(bytes).map(({ cells }) => cells) };
}

/** Reads a whole file. One malformed row makes it unreadable. */
export function readCsvRecords(bytes: Uint8Array): CsvRecord[] {
  const text = decodeDocument(bytes).replace(/\r\n?/g, "\n");
  const { records } = parseCsv(text, detectSeparator(text));

  const line = records.find(({ isMalformed }) => isMalformed)?.start;
  if (line === undefined) return records;

  throw new UnreadableDocumentError(
    `the CSV has a quotation mark that is misplaced or not closed, from line ${line}`,
  );
}
