import { isObject, type Json } from "../../core/json.ts";
import type { Got } from "../evidence.ts";
import { jsonFromText } from "../json-value.ts";
import { placesOf } from "./header.ts";
import { type Chunks, isFence, maxRowLength, peek, type Row, type Table, tableFault } from "./table.ts";

/** How many rows may go by before a member that was asked for first appears. */
const lookahead = 1000;

export async function jsonLinesTable(name: string, chunks: Chunks, names: readonly string[]): Promise<Table> {
  const columns = new Set<string>();
  const headers = new Set<string>();
  let characters = 0;

  const rows = rowsOf(name, chunks, names, (keys, length) => {
    if (headers.size < 100) for (const key of keys) headers.add(key);
    characters += length;
  });

  const { first, all } = await peek(rows, ({ cells }, count) => {
    for (const column of cells.keys()) columns.add(column);

    return columns.size === names.length || count >= lookahead || characters > maxRowLength;
  });

  if (first[0] && first.every(({ fault }) => fault) && columns.size < names.length) {
    const { line, fault } = first[0];
    throw tableFault(name, `is not JSON Lines. At line ${line}, ${fault}. Write one object on each line`);
  }

  return { columns, headers: [...headers], rows: all };
}

async function* rowsOf(
  name: string,
  chunks: Chunks,
  names: readonly string[],
  onRow: (keys: readonly string[], length: number) => void,
): AsyncGenerator<Row> {
  let rest = "";
  let line = 0;
  let shape = { keys: [] as readonly string[], places: new Map<string, number[]>() };

  function* rowsIn(texts: readonly string[]): Generator<Row> {
    for (const text of texts) {
      line++;
      // Trimming also drops the byte order mark of a file that was appended to another.
      if (text.trim() !== "" && !isFence(text)) yield rowOf(line, text.trim());
    }
  }

  function rowOf(line: number, text: string): Row {
    const got = jsonFromText(text);
    const cells = new Map<string, Got<Json>>();

    if ("fault" in got) return { line, cells, fault: `the row ${got.fault}` };
    if (!isObject(got.value)) return { line, cells, fault: "the row is not a JSON object" };

    const [keys, values] = [Object.keys(got.value), Object.values(got.value)];
    onRow(keys, text.length);

    // Most rows have the members of the row before.
    if (keys.length !== shape.keys.length || keys.some((key, place) => key !== shape.keys[place])) {
      shape = { keys, places: placesOf(keys, names) };
    }

    for (const [wanted, [place = 0, other]] of shape.places) {
      const twice = other !== undefined && `is given as both ${keys[place]} and ${keys[other]}. Remove one`;
      cells.set(wanted, twice ? { fault: twice } : { value: values[place] as Json });
    }

    return { line, cells };
  }

  for await (const chunk of chunks) {
    const texts = chunk.split("\n");

    texts[0] = rest + texts[0];
    rest = texts.pop() ?? "";
    yield* rowsIn(texts);

    if (rest.length > maxRowLength)
      throw tableFault(name, `has a row of more than 20 MiB at line ${line + 1}`);
  }

  yield* rowsIn([rest]);
}
