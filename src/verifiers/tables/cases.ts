import { basename, dirname, resolve } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import type { Json } from "../../core/json.ts";
import { listed } from "../../core/words.ts";
import type { Slot, Verifier } from "../card/verifier.ts";
import type { Evidence, Got } from "../evidence.ts";
import { checkTotalSize, evidenceFromFile, evidenceFromValue } from "../given.ts";
import { openTable } from "./open.ts";
import { peek, type Row, type Table, tableFault } from "./table.ts";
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
  evidenceOf(row: Row): Promise<Got<ReadonlyMap<string, Evidence>>>;
}

/** A dataset whose columns fill a card's slots. It has at least one row. */
export async function openCases(verifier: Verifier, source: Source): Promise<Cases> {
  const { path, sheet, shared, extra = [] } = source;
  const table = await openTable(path, [...verifier.slots.keys(), ...extra], sheet);
  const { first, all } = await peek(table.rows, () => true);

  const isEmpty = first.length === 0;
  const mismatch = isEmpty && table.headers.length === 0 ? undefined : columnsFault(verifier, table, shared);
  const fault = mismatch ?? (isEmpty ? "has no rows, so there is nothing to judge" : undefined);

  if (fault) {
    await all[Symbol.asyncIterator]().return?.();
    throw tableFault(basename(path), fault);
  }

  const filled = [...verifier.slots]
    .filter(([name]) => table.columns.has(name) || (!table.notations && !shared.has(name)))
    .map(([name, slot]) => ({ name, slot, types: cellTypesOf(slot) }));

  async function evidenceOf({ cells, fault }: Row): Promise<Got<ReadonlyMap<string, Evidence>>> {
    if (fault) return { fault };

    const evidence = new Map(shared);

    for (const { name, slot, types } of filled) {
      const got = valueFor(cells.get(name), types, table, name);
      if (!got) continue;
      if ("fault" in got) return { fault: `${name} ${got.fault}` };

      evidence.set(name, await admit(name, slot, got.value));
      if (slot.type !== "json") checkTotalSize(evidence);
    }

    return { value: evidence };
  }

  function admit(name: string, slot: Slot, value: Json): Promise<Evidence> {
    const isPath = slot.type !== "json" && slot.type !== "group" && typeof value === "string";
    if (!isPath) return evidenceFromValue(verifier, name, value);

    return evidenceFromFile(verifier, name, resolve(dirname(path), value.trim()));
  }

  return { ...table, rows: all, evidenceOf: (row) => evidenceOf(row).catch(asFault) };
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
  if (missing.length > 0) return `has no column for ${listed(missing)}. ${found}. Add one, or use --input`;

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
