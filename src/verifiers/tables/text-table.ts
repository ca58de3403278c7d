import { type Chunks, type DataTable, peek } from "./table.ts";

/** Reads CSV or JSON Lines. The file's extension decides which, or else its first character. */
export async function readTextTable(
  name: string,
  chunks: Chunks,
  names: readonly string[],
): Promise<DataTable> {
  const { first, all } = await peek(normalizeLineEndings(chunks), (chunk) => chunk !== "");
  const isJson =
    /\.(jsonl|ndjson|json)$/i.test(name) || (!/\.[ct]sv$/i.test(name) && /^\s*\{/.test(first.join("")));

  if (isJson) return (await import("./json-lines.ts")).readJsonLinesTable(name, all, names);

  return (await import("./csv.ts")).readCsvTable(name, all, names);
}

async function* normalizeLineEndings(chunks: Chunks): AsyncGenerator<string> {
  let afterReturn = false;

  for await (const chunk of chunks) {
    yield (afterReturn && chunk.startsWith("\n") ? chunk.slice(1) : chunk).replace(/\r\n?/g, "\n");

    afterReturn = chunk.endsWith("\r");
  }
}
