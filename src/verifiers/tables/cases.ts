import { basename, dirname, resolve } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import type { Json } from "../../core/json.ts";
import type { Got } from "../../core/result.ts";
import { listed } from "../../core/words.ts";
import type { Slot, Verifier } from "../card/verifier.ts";
import type { Evidence } from "../evidence.ts";
import { admissionTo, checkTotalSize, evidenceFromFile, evidenceFromValue } from "../given.ts";
import { openTable } from "./open.ts";
import { peekInto, type Row, type Table, tableFault } from "./table.ts";
import { type Types, typed, typesOf } from "./typing.ts";

export interface Source {
  readonly path: string;
  readonly sheet?: string;
  /** What every row gets besides its own cells. */
  readonly shared: ReadonlyMap<string, Evidence>;
  /** Columns to read that are no slots. */
  readonly extra?: readonly string[];
}

export interface Cases extends Table {
  /** The slots whose cells name files. */
  readonly fileSlots: readonly string[];
  evidenceOf(row: Row): Promise<Got<ReadonlyMap<string, Evidence>>>;
}

/** A slot that the rows fill. */
interface Filled {
  readonly name: string;
  readonly types: Types;
  readonly isFile: boolean;
  admit(value: Json): Evidence | Promise<Evidence>;
}

/** A dataset whose columns fill a card's slots. It has at least one row. */
export async function openCases(verifier: Verifier, source: Source): Promise<Cases> {
  const { path, sheet, shared, extra = [] } = source;
  const table = await openTable(path, [...verifier.slots.keys(), ...extra], sheet);
  const { first, all } = await peekInto(table.rows, () => true);

  const isEmpty = first.length === 0;
  const mismatch = isEmpty && table.headers.length === 0 ? undefined : columnsFault(verifier, table, shared);
  const fault = mismatch ?? (isEmpty ? "has no rows, so there is nothing to judge" : undefined);

  if (fault) {
    await all[Symbol.asyncIterator]().return?.();
    throw tableFault(basename(path), fault);
  }

  const columns = await Promise.all(
    [...verifier.slots]
      .filter(([name]) => table.columns.has(name) || (!table.notations && !shared.has(name)))
      .map(([name, slot]) => filledOf(verifier, name, slot, dirname(path))),
  );

  async function fillSlots(row: Row): ReturnType<Cases["evidenceOf"]> {
    if (row.fault) return { fault: row.fault };

    const evidence = new Map(shared);

    for (const { name, types, isFile, admit } of columns) {
      const got = valueFor(row.cells.get(name), types, table, name);
      if (!got) continue;
      if ("fault" in got) return { fault: `${name} ${got.fault}` };

      evidence.set(name, await admit(got.value));
      if (isFile) checkTotalSize(evidence);
    }

    return { value: evidence };
  }

  const fileSlots = columns.filter(({ isFile }) => isFile).map(({ name }) => name);

  return { ...table, rows: all, fileSlots, evidenceOf: (row) => fillSlots(row).catch(asFault) };
}

async function filledOf(verifier: Verifier, name: string, slot: Slot, folder: string): Promise<Filled> {
  const types = cellTypesOf(slot);
  if (slot.type === "json" || slot.type === "group")
    return { name, types, isFile: false, admit: await admissionTo(verifier, name) };

  // A list that was made on Windows has backslashes.
  const admit = (value: Json): Promise<Evidence> =>
    typeof value === "string"
      ? evidenceFromFile(verifier, name, resolve(folder, value.trim().replaceAll("\\", "/")))
      : evidenceFromValue(verifier, name, value);

  return { name, types, isFile: true, admit };
}

function columnsFault(verifier: Verifier, table: Table, shared: Source["shared"]): string | undefined {
  const slots = [...verifier.slots.keys()];
  const found = `It has: ${
    listed(
      table.headers.map((header) => header.slice(0, 60)),
      12,
    ) || "none"
  }`;

  const twice = slots.filter((name) => shared.has(name) && table.columns.has(name));
  if (twice.length > 0) return `has a column for ${listed(twice)}, which --input also gives. Leave out one`;

  const open = slots.filter((name) => !shared.has(name) && !table.columns.has(name));
  const missing = open.filter((name) => verifier.slots.get(name)?.required);
  if (missing.length > 0)
    return `has no column for ${listed(missing)}. ${found}. Add or rename one, or use --input`;

  const isUsed = slots.some((name) => table.columns.has(name));
  return isUsed ? undefined : `has no column for any slot of the card (${listed(slots)}). ${found}`;
}

function cellTypesOf(slot: Slot): Types {
  if (slot.type === "json") return typesOf(slot.schema);

  return new Set([slot.type === "group" ? "array" : "string"]);
}

/** `undefined` leaves the slot omitted. An empty cell is no `""`, which would pass `not_contains`. */
function valueFor(
  cell: Got<Json> | undefined,
  types: Types,
  table: Table,
  name: string,
): Got<Json> | undefined {
  const notation = table.notations?.get(name);

  if (!notation) return cell;
  if (!cell) return types.has("null") ? { value: null } : undefined;

  return "fault" in cell ? cell : typed(cell.value, types, notation);
}

function asFault(error: unknown): Got<never> {
  if (error instanceof ProvisoError) return { fault: error.message.replace(/\.$/, "") };
  throw error;
}
