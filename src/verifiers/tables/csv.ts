import Papa from "papaparse";
import { sampleLength, separatorOf } from "../../documents/separator.ts";
import { tableOfGrid } from "./grid.ts";
import { findHeader, type Header, maxPreamble, widthOf } from "./header.ts";
import { type Chunks, type GridRow, maxRowLength, peek, type Table, tableFault } from "./table.ts";

/** It never occurs, so a file of one column keeps the commas in its cells. */
const noSeparator = "\x1f";

const badQuotes = "the row has a quote that is not closed. Inside a quoted cell, write a quote twice";

export async function csvTable(name: string, chunks: Chunks, names: readonly string[]): Promise<Table> {
  let length = 0;

  const { first, all } = await peek(chunks, (chunk) => {
    length += chunk.length;
    return length >= sampleLength;
  });

  const separator = separatorFor(first.join("").slice(0, sampleLength), names);
  // Spreadsheets write semicolons where the comma is the decimal mark, and the point may group digits.
  const notation = separator === ";" ? "either" : "unstated";

  return tableOfGrid({ name, rows: rowsOf(name, all, separator), notation, isSeparated: true }, names);
}

function separatorFor(start: string, names: readonly string[]): string {
  const headers = new Map<string, Header>();

  function headerBy(wanted: string): Header {
    // All separators that never occur give the same rows.
    const separator = start.includes(wanted) ? wanted : noSeparator;
    const header =
      headers.get(separator) ??
      findHeader(parse(start, separator, { line: 1, isLast: true, preview: maxPreamble * 4 }).rows, names);

    headers.set(separator, header);
    return header;
  }

  const { separator } = separatorOf(start, (each) => headerBy(each).matches);
  const header = headerBy(separator);
  const isOneColumn = widthOf(header) <= 1 && headerBy(noSeparator).matches >= header.matches;

  return isOneColumn ? noSeparator : separator;
}

async function* rowsOf(name: string, chunks: Chunks, separator: string): AsyncGenerator<GridRow[]> {
  let rest = "";
  let line = 1;
  let unfinished = 0;

  for await (const chunk of chunks) {
    rest += chunk;
    // A long row is parsed again only when it has doubled, which keeps the work linear.
    if (rest.length < unfinished * 2 && rest.length <= maxRowLength) continue;

    const parsed = parse(rest, separator, { line, isLast: false });
    yield parsed.rows;

    ({ rest, line } = parsed);
    unfinished = rest.length;
    if (unfinished > maxRowLength) {
      throw tableFault(name, `has a row of more than 20 MiB at line ${line}. Look for a quote left open`);
    }
  }

  yield parse(rest, separator, { line, isLast: true }).rows;
}

function parse(
  text: string,
  delimiter: string,
  at: { line: number; isLast: boolean; preview?: number },
): { rows: GridRow[]; rest: string; line: number } {
  const parser = new Papa.Parser({ delimiter, newline: "\n", preview: at.preview });
  const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, !at.isLast);
  const broken = new Set(errors.map(({ row }) => row));
  const rows: GridRow[] = [];
  let { line } = at;

  // Only a quoted cell can span lines.
  const hasQuotes = text.includes('"');

  data.forEach((cells, index) => {
    if (cells.some(hasText)) rows.push({ line, cells, fault: broken.has(index) ? badQuotes : undefined });

    line += hasQuotes ? cells.join("").split("\n").length : 1;
  });

  return { rows, rest: text.slice(meta.cursor), line };
}

function hasText(cell: string): boolean {
  return cell.trim() !== "";
}
