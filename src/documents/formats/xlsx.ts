// Extracts the stored value and formula of every cell of a workbook. Nothing is recalculated.

import type { DocumentContent, ExtractedCell, Sheet } from "../extraction.ts";
import { createTextCounter, type TextCounter } from "../limits.ts";
import { openPackage } from "../office/package.ts";
import { type CellPosition, formatAddress } from "../xlsx/references.ts";
import type { SheetCell } from "../xlsx/rows.ts";
import { readWorkbook, type Worksheet } from "../xlsx/workbook.ts";

export async function extract(bytes: Uint8Array): Promise<DocumentContent<"sheets">> {
  const workbook = await readWorkbook(await openPackage(bytes, "workbook"));
  const countText = createTextCounter();
  const sheets: Sheet[] = [];

  for (const sheet of workbook.sheets) {
    sheets.push({ name: countText(sheet.name), cells: await readCells(sheet, countText) });
  }

  return { sheets };
}

/** Reads a sheet's cells, ordered by row and then by column. */
async function readCells(sheet: Worksheet, countText: TextCounter): Promise<ExtractedCell[]> {
  const found: { at: CellPosition; cell: ExtractedCell }[] = [];

  for await (const rows of sheet.rows()) {
    for (const stored of rows.flatMap(({ cells }) => cells)) {
      const cell = toCell(stored);

      countText(`${cell.address}${cell.value ?? cell.error ?? ""}${cell.formula ?? ""}`);
      found.push({ at: stored.at, cell });
    }
  }

  return found.sort((a, b) => a.at.row - b.at.row || a.at.column - b.at.column).map(({ cell }) => cell);
}

function toCell({ at, stored, formula }: SheetCell): ExtractedCell {
  const cell: ExtractedCell = { address: formatAddress(at), value: null, formula, error: null };

  switch (stored.kind) {
    case "value":
      return { ...cell, value: stored.value };
    case "date":
      return { ...cell, value: stored.serial };
    case "error":
      return { ...cell, error: stored.error };
    case "none":
      return cell;
    case "damaged":
      throw new Error(`its cell ${cell.address} ${stored.reason}`);
  }
}
