// SQL for inserting many rows at once.

import type { Parameter, TableWriter } from "./tables.ts";

/** One statement for all the rows, since each statement is a round trip to a shared database. */
export async function insertRows<Column extends string>(
  writer: TableWriter,
  table: string,
  columns: readonly Column[],
  rows: readonly Readonly<Record<NoInfer<Column>, Parameter>>[],
): Promise<void> {
  if (rows.length === 0) return;

  await writer.run(
    `INSERT INTO ${table} (${columns.join(", ")}) VALUES ${Array(rows.length).fill(placeholders(columns)).join(", ")}`,
    rows.flatMap((row) => columns.map((column) => row[column])),
  );
}

/** A list of parameters, in brackets. */
export function placeholders(values: readonly unknown[]): string {
  return `(${values.map(() => "?").join(", ")})`;
}
