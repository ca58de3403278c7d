// Reads a CSV file as a table, a chunk at a time.
import { type CsvRecord, parseCsv } from "../../documents/csv/records.ts";
import { detectSeparator, sampleLength } from "../../documents/csv/separator.ts";
import { readGridTable } from "./grid.ts";
import { countTitles, findHeader, type Header, maxPreamble } from "./header.ts";
import {
  type Chunks,
  createDatasetError,
  type DataTable,
  type GridRow,
  maxRowLength,
  peek,
} from "./table.ts";

/**
 * A character that does not occur in text. With it as the separator, a one-column file keeps the commas in
 * its cells.
 */
const noSeparator = "\x1f";

const badQuotes = "the row has a quote that is not closed. Inside a quoted cell, write a quote twice";

export async function readCsvTable(
  name: string,
  chunks: Chunks,
  names: readonly string[],
): Promise<DataTable> {
  let length = 0;

  const { first, all } = await peek(chunks, (chunk) => {
    length += chunk.length;
    return length >= sampleLength;
  });

  const separator = chooseSeparator(first.join("").slice(0, sampleLength), names);
  // Spreadsheets write semicolons where the comma is the decimal mark, and the point may group digits.
  const notation = separator === ";" ? "either" : "unstated";

  return readGridTable({ name, rows: readRows(name, all, separator), notation, isSeparated: true }, names);
}

function chooseSeparator(start: string, names: readonly string[]): string {
  const headers = new Map<string, Header>();

  function findHeaderWith(wanted: string): Header {
    // All separators that never occur give the same rows.
    const separator = start.includes(wanted) ? wanted : noSeparator;
    const header =
      headers.get(separator) ??
      findHeader(parseCsv(start, separator, { maxRows: maxPreamble * 4 }).records.map(toGridRow), names);

    headers.set(separator, header);
    return header;
  }

  const separator = detectSeparator(start, (each) => findHeaderWith(each).matches);
  const header = findHeaderWith(separator);
  const isOneColumn = countTitles(header) <= 1 && findHeaderWith(noSeparator).matches >= header.matches;

  return isOneColumn ? noSeparator : separator;
}

async function* readRows(name: string, chunks: Chunks, separator: string): AsyncGenerator<GridRow[]> {
  let rest = "";
  let line = 1;
  let unfinished = 0;

  for await (const chunk of chunks) {
    rest += chunk;
    // A long row is parsed again only when it has doubled, which keeps the work linear.
    if (rest.length < unfinished * 2 && rest.length <= maxRowLength) continue;

    const parsed = parseCsv(rest, separator, { line, hasMore: true });
    yield parsed.records.map(toGridRow);

    ({ rest, line } = parsed);
    unfinished = rest.length;
    if (unfinished > maxRowLength) {
      throw createDatasetError(
        name,
        `has a row of more than 20 MiB at line ${line}. Look for a quote left open`,
      );
    }
  }

  yield parseCsv(rest, separator, { line }).records.map(toGridRow);
}

function toGridRow({ start, cells, isMalformed }: CsvRecord): GridRow {
  return { line: start, cells, fault: isMalformed ? badQuotes : undefined };
}
