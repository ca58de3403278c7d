import { setImmediate as nextTurn } from "node:timers/promises";
import { ProvisoError } from "../../core/error.ts";
import { ExactNumber, toDouble } from "../../core/exact-number.ts";
import type { Json } from "../../core/json.ts";
import type { Fallible } from "../../core/result.ts";
import { formatList } from "../../core/words.ts";
import type { Samples } from "../evidence.ts";
import { parseNumber } from "./number.ts";
import type { DataRow, DataTable, Notation } from "./table.ts";
import { readTextTable } from "./text-table.ts";

type Sample = number | string | null;

const chunkLength = 2 ** 16;

/**
 * Parses the samples of a drift check from CSV or JSON Lines. One unreadable row is a fault for the whole
 * file, because it may be the outlier.
 */
export async function parseSamples(
  file: { name: string; text: string },
  features: readonly string[],
): Promise<Fallible<Samples>> {
  try {
    return await collectSamples(
      file.name,
      await readTextTable(file.name, splitIntoChunks(file.text), features),
      features,
    );
  } catch (error) {
    if (error instanceof ProvisoError) return { fault: error.message.replace(/\.$/, "") };
    throw error;
  }
}

async function* splitIntoChunks(text: string): AsyncGenerator<string> {
  for (let at = text.startsWith("\ufeff") ? 1 : 0; at < text.length; at += chunkLength) {
    yield text.slice(at, at + chunkLength);
    await nextTurn();
  }
}

async function collectSamples(
  name: string,
  table: DataTable,
  features: readonly string[],
): Promise<Fallible<Samples>> {
  const samples = new Map(features.map((feature): [string, Sample[]] => [feature, []]));

  if (table.headers.length > 0 && table.columns.size === 0) {
    return {
      fault: `${name} has no column for ${formatList(features)}. It has: ${formatList(table.headers, 12)}`,
    };
  }

  function add({ line, cells, fault }: DataRow): string | undefined {
    if (fault) return `${name}, line ${line}: ${fault}`;

    for (const [feature, values] of samples) {
      const cell = cells.get(feature) ?? { value: null };
      const got = "fault" in cell ? cell : toSample(cell.value, table.notations?.get(feature));
      if ("fault" in got) return `${name}, line ${line}: ${feature} ${got.fault}`;

      values.push(got.value);
    }

    return undefined;
  }

  for await (const rows of table.rows) {
    for (const row of rows) {
      const fault = add(row);
      if (fault) return { fault };
    }
  }

  return { value: samples };
}

function toSample(value: Json, notation: Notation | undefined): Fallible<Sample> {
  if (value instanceof ExactNumber) return { value: toDouble(value) };
  if (value === null || typeof value === "number") return { value };
  if (typeof value === "object") return { fault: "is neither a number nor a label" };
  if (typeof value === "boolean" || !notation) return { value: String(value) };

  const label = value.trim();
  const number = parseNumber(label, notation);
  if (number) return "fault" in number ? number : { value: toDouble(number.value) };

  return { value: /^(true|false)$/i.test(label) ? label.toLowerCase() : label };
}
