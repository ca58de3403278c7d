// Reads a JSON Lines file as a table, a chunk at a time.

import { isObject, type Json } from "../../core/json.ts";
import { readJsonText } from "../../core/json-value.ts";
import type { Fallible } from "../../core/result.ts";
import { isFence } from "../../documents/text.ts";
import { matchColumns } from "./header.ts";
import {
  type Chunks,
  createDatasetError,
  type DataRow,
  type DataTable,
  maxRowLength,
  peekBatches,
} from "./table.ts";

/** A wanted member counts as a column only if it appears within this many rows. */
export const lookahead = 1000;

interface JsonRow extends DataRow {
  readonly keys: readonly string[];
  readonly length: number;
}

export async function readJsonLinesTable(
  name: string,
  chunks: Chunks,
  names: readonly string[],
): Promise<DataTable> {
  const columns = new Set<string>();
  const headers = new Set<string>();
  let characters = 0;

  const { first, all } = await peekBatches(
    readRows(name, chunks, names),
    ({ cells, keys, length }, count) => {
      if (headers.size < 100) for (const key of keys) headers.add(key);
      characters += length;

      for (const column of cells.keys()) columns.add(column);

      return columns.size === names.length || count >= lookahead || characters > maxRowLength;
    },
  );

  if (
    first[0] &&
    first.every(({ fault, keys }) => fault && keys.length === 0) &&
    columns.size < names.length
  ) {
    const { line, fault } = first[0];
    throw createDatasetError(
      name,
      `is not JSON Lines. At line ${line}, ${fault}. Write one object on each line`,
    );
  }

  return { columns, headers: [...headers], rows: all };
}

async function* readRows(name: string, chunks: Chunks, names: readonly string[]): AsyncGenerator<JsonRow[]> {
  let rest = "";
  let line = 0;
  let shape = { keys: [] as readonly string[], places: new Map<string, number[]>() };

  function parseLines(texts: readonly string[]): JsonRow[] {
    const rows: JsonRow[] = [];

    for (const text of texts) {
      line++;
      // Trimming also drops the byte order mark of a file that was appended to another.
      if (text.trim() !== "" && !isFence(text)) rows.push(parseRow(line, text.trim()));
    }

    return rows;
  }

  function parseRow(line: number, text: string): JsonRow {
    const { length } = text;
    const got = readJsonText(text);
    const cells = new Map<string, Fallible<Json>>();

    const fault = "fault" in got ? `the row ${got.fault}` : undefined;

    // A row with a repeated key is not judged, but still shows which columns there are.
    const row = "value" in got ? got.value : "guess" in got ? got.guess : undefined;
    if (!isObject(row))
      return { line, cells, keys: [], length, fault: fault ?? "the row is not a JSON object" };

    const keys = Object.keys(row);
    const values = Object.values(row);

    // Most rows have the same members as the row before, so the matching is reused.
    if (keys.length !== shape.keys.length || keys.some((key, place) => key !== shape.keys[place])) {
      shape = { keys, places: matchColumns(keys, names) };
    }

    shape.places.forEach((places, wanted) => {
      const spellings = places.length > 1 && `${keys[places[0] ?? 0]} and ${keys[places[1] ?? 0]}`;
      const value = values[places[0] ?? 0] as Json;

      cells.set(wanted, spellings ? { fault: `is given as both ${spellings}. Remove one` } : { value });
    });

    return { line, cells, keys, length, fault };
  }

  for await (const chunk of chunks) {
    const texts = chunk.split("\n");

    texts[0] = rest + texts[0];
    rest = texts.pop() ?? "";
    yield parseLines(texts);

    if (rest.length > maxRowLength)
      throw createDatasetError(name, `has a row of more than 20 MiB at line ${line + 1}`);
  }

  yield parseLines([rest]);
}
