import { basename } from "node:path";
import { messageOf, ProvisoError, systemCodeOf } from "../../core/error.ts";
import { listed } from "../../core/words.ts";
import { child, type Element, isOn, prefixed, within } from "../../documents/office/xml.ts";
import { whyUnreadable } from "../given.ts";
import { tableOfGrid } from "./grid.ts";
import { findHeader, maxPreamble } from "./header.ts";
import { sharedTextsOf } from "./shared-texts.ts";
import { rowsOfSheet, type Shared } from "./sheet.ts";
import { type GridRow, type Table, tableFault } from "./table.ts";
import { openWorkbook, type Relation, type Workbook } from "./workbook.ts";

interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  rows(): Promise<AsyncGenerator<GridRow[]>>;
}

export function xlsxTable(path: string, names: readonly string[], sheet: string | undefined): Promise<Table> {
  const rows = rowsOf(path, names, sheet);

  return tableOfGrid({ name: basename(path), rows, notation: "unstated", isSeparated: false }, names);
}

async function* rowsOf(
  path: string,
  names: readonly string[],
  wanted: string | undefined,
): AsyncGenerator<GridRow[]> {
  const file = basename(path);
  let book: Workbook | undefined;

  try {
    book = await openWorkbook(path);

    const sheets = await sheetsOf(book);
    const sheet =
      wanted === undefined ? await bestSheet(file, sheets, names) : sheetNamed(file, sheets, wanted);
    if (sheet) yield* await sheet.rows();
  } catch (error) {
    if (error instanceof ProvisoError) throw error;
    if (/^E[A-Z]+$/.test(systemCodeOf(error) ?? "")) throw tableFault(path, whyUnreadable(error));

    const cause = book
      ? messageOf(error).replace(/\.$/, "")
      : "it is encrypted, damaged or of another format";
    throw tableFault(file, `cannot be read as a workbook: ${cause}. Save it again as XLSX or CSV`);
  } finally {
    book?.close();
  }
}

async function sheetsOf(book: Workbook): Promise<Sheet[]> {
  const main = (await book.relationsOf("/")).find(({ type }) => type === "officeDocument");
  const root = main && (await book.read(main.path));
  if (!main || root?.name !== "workbook") throw new Error("it holds another kind of document");

  const relations = await book.relationsOf(main.path);
  const shared = await sharedOf(book, root, relations);

  return within(child(root, "sheets"), "sheet").map((sheet) => {
    const { name = "", state = "visible" } = sheet.attributes;
    const path = relations.find(({ id }) => id === prefixed(sheet, "id"))?.path ?? name;

    return {
      name,
      isHidden: state !== "visible",
      rows: async () => rowsOfSheet(await book.stream(path), shared),
    };
  });
}

async function sharedOf(book: Workbook, root: Element, relations: readonly Relation[]): Promise<Shared> {
  const [texts, looks] = ["sharedStrings", "styles"].map((name) =>
    relations.find(({ type }) => type === name),
  );

  const textAt = texts ? await sharedTextsOf(book, texts.path) : () => undefined;

  const styles = looks && (await book.read(looks.path));
  const custom = within(child(styles, "numFmts"), "numFmt").map(({ attributes }) => attributes);
  const codes = new Map(custom.map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  const formats = within(child(styles, "cellXfs"), "xf").map(
    ({ attributes: { numFmtId } }) => codes.get(numFmtId)?.slice(0, 255) ?? builtInFormat(Number(numFmtId)),
  );

  const is1904 = isOn(child(root, "workbookPr")?.attributes.date1904);
  return { textAt, formats, epoch: Date.parse(is1904 ? "1904-01-01" : "1899-12-30") };
}

/** Only whether it shows a date or a time matters. */
function builtInFormat(id: number): string {
  if ((id >= 14 && id <= 17) || (id >= 27 && id <= 31) || (id >= 50 && id <= 58)) return "d";
  if (id === 22) return "d h";

  return (id >= 18 && id <= 21) || id === 45 || id === 47 ? "h" : "";
}

function sheetNamed(file: string, sheets: readonly Sheet[], wanted: string): Sheet {
  const sheet = sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
  if (sheet) return sheet;

  throw tableFault(
    file,
    `has no sheet "${wanted}". It has: ${listed(
      sheets.map(({ name }) => name),
      12,
    )}`,
  );
}

/** The visible sheet that has the columns. To take the first of several would leave rows unjudged. */
async function bestSheet(
  file: string,
  sheets: readonly Sheet[],
  names: readonly string[],
): Promise<Sheet | undefined> {
  const visible = sheets.filter(({ isHidden }) => !isHidden);
  if (visible.length < 2) return visible[0];

  const matches: number[] = [];
  for (const sheet of visible) matches.push(findHeader(await firstRowsOf(sheet), names).matches);

  const most = Math.max(...matches);
  const best = visible.filter((_sheet, index) => matches[index] === most);
  if (best.length === 1 || most < 1) return best[0];

  throw tableFault(
    file,
    `has cases on several sheets: ${listed(best.map(({ name }) => name))}. Pick one with --sheet`,
  );
}

async function firstRowsOf(sheet: Sheet): Promise<GridRow[]> {
  const rows: GridRow[] = [];

  for await (const batch of await sheet.rows()) {
    if (rows.push(...batch) >= maxPreamble) break;
  }

  return rows;
}
