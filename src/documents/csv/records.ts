// The CSV reader, for documents, datasets and drift samples alike. It takes text whose lines end in `\n`.
import Papa from "papaparse";
import { isFence } from "../text.ts";

/** A row that has data, and the lines of the file that it spans, counted from 1. */
export interface CsvRecord {
  readonly cells: readonly string[];
  readonly start: number;
  readonly end: number;
  /** Whether a quotation mark is misplaced or not closed, so that the cells cannot be trusted. */
  readonly isMalformed: boolean;
}

interface ParseOptions {
  /** The number of the text's first line. The default is 1. */
  readonly line?: number;
  /** Whether the file goes on after the text. If so, the last row may be incomplete, and is left in `rest`. */
  readonly hasMore?: boolean;
  readonly maxRows?: number;
}

interface ParsedText {
  readonly records: CsvRecord[];
  /** The text to put before the file's next chunk. */
  readonly rest: string;
  /** The number of the first line of `rest`. */
  readonly line: number;
}

/** The line with which a file tells Excel its separator. It is not a row. */
export const separatorLine = /^\uFEFF?"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n|$)/i;

export function parseCsv(text: string, separator: string, options: ParseOptions = {}): ParsedText {
  const { line: firstLine = 1, hasMore = false, maxRows } = options;
  const body =
    firstLine === 1 ? text.replace(separatorLine, (found) => (found.endsWith("\n") ? "\n" : "")) : text;

  // Papa Parse drops a byte order mark that starts its input. The blank line before the text keeps the
  // result independent of where a chunk begins.
  const { data, errors } = Papa.parse<string[]>(`\n${body}`, {
    delimiter: separator,
    newline: "\n",
    preview: maxRows,
  });
  const malformed = new Set(errors.map(({ row }) => row));
  const incomplete = hasMore ? data.pop() : undefined;
  const records: CsvRecord[] = [];
  let line = firstLine - 1;

  for (const [index, cells] of data.entries()) {
    const end = line + countLineBreaks(cells);
    const isMalformed = malformed.has(index);

    if (isMalformed || hasData(cells)) {
      records.push({ cells, start: line, end, isMalformed });
    }
    line = end + 1;
  }

  return {
    records,
    line,
    rest: incomplete
      ? text
          .split("\n")
          .slice(line - firstLine)
          .join("\n")
      : "",
  };
}

function hasData(cells: readonly string[]): boolean {
  return cells.some((cell) => cell.trim() !== "") && !(cells.length === 1 && isFence(cells[0] ?? ""));
}

function countLineBreaks(cells: readonly string[]): number {
  return cells.reduce(
    (count, cell) => (cell.includes("\n") ? count + cell.split("\n").length - 1 : count),
    0,
  );
}
