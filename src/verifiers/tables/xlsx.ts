// Reads one sheet of a workbook as a table, with each cell as its author sees it. The file stays on disk.
import { basename } from "node:path";
import { errorMessage, ProvisoError, systemErrorCode } from "../../core/error.ts";
import { formatList } from "../../core/words.ts";
import { openZipFile, type ZipEntry } from "../../documents/archive/zip.ts";
import { openLazyPackage } from "../../documents/office/package.ts";
import { UnreadableDocumentError } from "../../documents/unreadable.ts";
import { applyNumberFormat, readNumberFormats } from "../../documents/xlsx/number-formats.ts";
import type { SheetCell } from "../../documents/xlsx/rows.ts";
import { readWorkbook, type Worksheet } from "../../documents/xlsx/workbook.ts";
import { describeReadError } from "../read-evidence.ts";
import { readGridTable } from "./grid.ts";
import { findHeader, maxPreamble } from "./header.ts";
import { createDatasetError, type DataTable, type GridRow } from "./table.ts";

type GridCell = GridRow["cells"][number];

interface Sheet extends Omit<Worksheet, "rows"> {
  rows(): AsyncGenerator<GridRow[]>;
}

/** A single cell at the far right makes a row long, so a batch is limited by its cells, not by its XML. */
const maxBatchCells = 16_384;

export function readXlsxTable(
  path: string,
  names: readonly string[],
  sheet: string | undefined,
): Promise<DataTable> {
  const rows = readRows(path, names, sheet);

  return readGridTable({ name: basename(path), rows, notation: "unstated", isSeparated: false }, names);
}

async function* readRows(
  path: string,
  names: readonly string[],
  wanted: string | undefined,
): AsyncGenerator<GridRow[]> {
  const file = basename(path);
  let zip: Awaited<ReturnType<typeof openZipFile>> | undefined;

  try {
    zip = await openZipFile(path);

    const sheets = await readSheets(zip.entries);
    const sheet =
      wanted === undefined ? await chooseSheet(file, sheets, names) : getSheet(file, sheets, wanted);
    if (sheet) yield* sheet.rows();
  } catch (error) {
    if (error instanceof ProvisoError) throw error;
    if (/^E[A-Z]+$/.test(systemErrorCode(error) ?? ""))
      throw createDatasetError(path, describeReadError(error));

    const cause =
      zip || error instanceof UnreadableDocumentError
        ? errorMessage(error).replace(/\.$/, "")
        : "it is encrypted, damaged or of another format";
    throw createDatasetError(file, `cannot be read as a workbook: ${cause}. Save it again as XLSX or CSV`);
  } finally {
    zip?.close();
  }
}

async function readSheets(entries: readonly ZipEntry[]): Promise<Sheet[]> {
  const office = await openLazyPackage(entries, "workbook");
  const { sheets, epoch } = await readWorkbook(office);
  const formats = await readNumberFormats(office.main);
  const display = (cell: SheetCell): GridCell => displayCell(cell, formats[cell.style] ?? "", epoch);

  return sheets.map((sheet) => ({ ...sheet, rows: () => readGridRows(sheet, display) }));
}

async function* readGridRows(
  sheet: Worksheet,
  display: (cell: SheetCell) => GridCell,
): AsyncGenerator<GridRow[]> {
  for await (const rows of sheet.rows()) {
    const batch: GridRow[] = [];
    let size = 0;

    for (const row of rows) {
      const cells: GridCell[] = [];

      for (const cell of row.cells) {
        while (cells.length < cell.at.column) cells.push("");
        cells[cell.at.column - 1] = display(cell);
      }

      if (cells.some((cell) => typeof cell !== "string" || cell.trim() !== ""))
        batch.push({ line: row.number, cells });

      size += cells.length;
      if (size < maxBatchCells) continue;

      yield batch.splice(0);
      size = 0;
    }

    yield batch;
  }
}

function displayCell({ stored }: SheetCell, format: string, epoch: number): GridCell {
  switch (stored.kind) {
    case "value": {
      const { value } = stored;
      if (typeof value === "number") return applyNumberFormat(value, format, epoch);

      return typeof value === "string" ? value.replace(/\r\n?/g, "\n") : value;
    }
    case "date":
      return stored.iso.replace(/T00:00:00(\.0+)?Z?$/, "");
    case "error":
      return { fault: `holds the error ${stored.error}. Correct its formula` };
    case "none":
      return { fault: "is a formula with no result. Open the workbook and save it" };
    case "damaged":
      return { fault: stored.reason };
  }
}

function getSheet(file: string, sheets: readonly Sheet[], wanted: string): Sheet {
  const sheet = sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
  if (sheet) return sheet;

  throw createDatasetError(
    file,
    `has no sheet "${wanted}". It has: ${formatList(
      sheets.map(({ name }) => name),
      12,
    )}`,
  );
}

/**
 * Chooses the visible sheet with the most wanted columns. A tie is an error, because taking the first would
 * leave rows unjudged.
 */
async function chooseSheet(
  file: string,
  sheets: readonly Sheet[],
  names: readonly string[],
): Promise<Sheet | undefined> {
  const visible = sheets.filter(({ isHidden }) => !isHidden);
  if (visible.length < 2) return visible[0];

  const matches: number[] = [];
  for (const sheet of visible) matches.push(findHeader(await readFirstRows(sheet), names).matches);

  const most = Math.max(...matches);
  const best = visible.filter((_sheet, index) => matches[index] === most);
  if (best.length === 1 || most < 1) return best[0];

  throw createDatasetError(
    file,
    `has cases on several sheets: ${formatList(best.map(({ name }) => name))}. Pick one with --sheet`,
  );
}

async function readFirstRows(sheet: Sheet): Promise<GridRow[]> {
  const rows: GridRow[] = [];

  for await (const batch of sheet.rows()) {
    if (rows.push(...batch) >= maxPreamble) break;
  }

  return rows;
}
