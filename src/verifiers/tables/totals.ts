import { toDouble } from "../../core/exact-number.ts";
import { parseNumber } from "./number.ts";
import { type Batches, type Column, type GridRow, type Notation, quoteCell } from "./table.ts";

type Cell = GridRow["cells"][number];

interface ColumnSum extends Column {
  sum: number;
  count: number;
}

const label =
  /^\s*(?:(?:grand )?totals?|sum|summe|gesamt(?:summe|ergebnis)?|total général|totale|totaal)\s*:?\s*$/i;

/**
 * Drops a final row of totals. A customer may be called Total too, and a dropped case would never fail. So
 * the row is dropped only if its figures are the columns' sums. Otherwise it gets a fault.
 */
export async function* dropTotalsRow(
  batches: Batches<GridRow>,
  wanted: readonly Column[],
): AsyncGenerator<GridRow[]> {
  const columns = wanted.map((column): ColumnSum => ({ ...column, sum: 0, count: 0 }));
  let suspect: GridRow | undefined;

  function addToSums(row: GridRow): GridRow {
    for (const column of columns) {
      const figure = readFigure(row.cells[column.index], column.notation);
      if (figure === undefined) continue;

      column.sum += figure;
      column.count++;
    }

    return row;
  }

  for await (const batch of batches) {
    const rows: GridRow[] = [];

    for (const row of batch) {
      if (suspect) rows.push(addToSums(suspect));

      suspect = looksLikeTotals(row) ? row : undefined;
      if (!suspect) rows.push(addToSums(row));
    }

    yield rows;
  }

  if (!suspect) return;

  const { line, cells } = suspect;
  if (addsUp(cells, columns)) return;

  const fault = `the last row says ${quoteCell(String(cells.find(isFilled)))}, but is not shown to be the sum of those above. Remove it, or move it up if it is a case`;
  yield [{ line, cells, fault }];
}

/** Whether a row is a label such as "Total" followed only by figures. */
function looksLikeTotals({ cells, fault }: GridRow): boolean {
  const first = cells.find(isFilled);
  if (fault || typeof first !== "string" || !label.test(first)) return false;

  const rest = cells.filter(isFilled).slice(1);
  return (
    rest.length > 0 &&
    rest.every((cell) => typeof cell === "number" || (typeof cell === "string" && /^\P{L}+$/u.test(cell)))
  );
}

function isFilled(cell: Cell): boolean {
  return typeof cell !== "string" || cell.trim() !== "";
}

function readFigure(cell: Cell | undefined, notation: Notation): number | undefined {
  if (typeof cell !== "string") return typeof cell === "number" ? cell : undefined;

  const got = parseNumber(cell, notation);
  return got && "value" in got ? toDouble(got.value) : undefined;
}

/** Whether each figure is its column's sum. At least one must be a non-zero sum of two or more rows. */
function addsUp(cells: readonly Cell[], columns: readonly ColumnSum[]): boolean {
  const stated = columns.flatMap(({ index: place, notation, sum, count }) => {
    const figure = readFigure(cells[place], notation);
    return figure === undefined ? [] : [{ figure, sum, count }];
  });

  return (
    stated.every(({ figure, sum }) => Math.abs(figure - sum) <= Math.abs(figure) * 1e-9) &&
    stated.some(({ figure, count }) => figure !== 0 && count > 1)
  );
}
