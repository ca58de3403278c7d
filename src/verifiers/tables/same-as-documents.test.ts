// A file must read the same whether it is given as a document or as a dataset.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, onTestFinished, test } from "vitest";
import { edited, fixture, mediaOf } from "../../../test/support/documents.ts";
import type { Media } from "../../documents/media.ts";
import { parseDocument } from "../../documents/parse.ts";
import { findFormatMismatch } from "../../documents/sniff.ts";
import { openTable } from "./open.ts";

async function readDocument(media: Media) {
  const fault = findFormatMismatch(media);
  const got = fault ? { fault } : await parseDocument(media.format, media.bytes);

  return got.value ?? got;
}

/** Gives each row's line, and its cell in the column `a` or its fault. */
async function readDataset({ format, bytes }: Media, sheet = format === "xlsx" ? "Totals" : undefined) {
  const folder = mkdtempSync(join(tmpdir(), "proviso-table-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, `a.${format}`), bytes);

  const rows = [];
  for await (const batch of (await openTable(join(folder, `a.${format}`), ["a"], sheet)).rows) {
    for (const { line, cells, fault } of batch) rows.push([line, fault ? { fault } : cells.get("a")]);
  }

  return rows;
}

describe("a workbook", () => {
  const inline = (text: string) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  const start = `<worksheet><sheetData><row>${inline("a")}</row>`;
  const withSheet = (xml: string) => edited(fixture("totals.xlsx"), "xl/worksheets/sheet1.xml", () => xml);
  const withRows = (xml: string) => withSheet(`${start}${xml}</sheetData></worksheet>`);

  test.for([
    ["a blank number", '<row><c><v> </v></c><c r="B2"><v>1</v></c></row>', undefined],
    ["a boolean with spaces", '<row><c t="b"><v> 1 </v></c></row>', true],
    ["half a surrogate pair", `<row>${inline("_xD83D_")}</row>`, "\ufffd"],
    ["a row in a comment", "<!-- <row><c><v>1</v></c></row> --><row><c><v>2</v></c></row>", 2],
    ["a hyphen in its prefix", "<x-1:row><x-1:c><x-1:v>3</x-1:v></x-1:c></x-1:row>", 3],
  ] as const)("with %s gives the same cell", async ([, xml, value]) => {
    const { sheets } = await readDocument(withRows(xml));

    expect(sheets[0].cells.find(({ address }) => address === "A2")?.value).toBe(value);
    expect(await readDataset(withRows(xml))).toEqual([[2, value === undefined ? undefined : { value }]]);
  });

  test("numbers a row by its cells if it has no number", async () => {
    const media = withRows('<row><c r="A7"><v>1</v></c></row>');

    expect((await readDocument(media)).sheets[0].cells[1].address).toBe("A7");
    expect(await readDataset(media)).toEqual([[7, { value: 1 }]]);
  });

  test("gives no value for a text formula that was never calculated", async () => {
    const media = withRows('<row><c t="str"><f>B1</f></c></row>');

    expect((await readDocument(media)).sheets[0].cells[1]).toMatchObject({ value: null, formula: "B1" });
    expect(await readDataset(media)).toEqual([[2, { fault: expect.stringContaining("no result") }]]);
  });

  test("gives no value for an impossible date", async () => {
    const media = withRows('<row><c t="d"><v>2024-13-45</v></c></row>');

    expect((await readDocument(media)).fault).toContain("A2 holds a damaged number");
    expect(await readDataset(media)).toEqual([[2, { fault: "holds a damaged number" }]]);
  });

  test("decodes escapes in a sheet's name", async () => {
    const media = edited(withRows("<row><c><v>1</v></c></row>"), "xl/workbook.xml", (xml) =>
      xml.replace('name="Totals"', 'name="Q1_x0020_fees"'),
    );

    expect((await readDocument(media)).sheets[0].name).toBe("Q1 fees");
    expect(await readDataset(media, "Q1 fees")).toEqual([[2, { value: 1 }]]);
  });

  const withSheetTwice = () =>
    mediaOf(
      "xlsx",
      zipSync({ ...unzipSync(withRows("").bytes), "./xl/worksheets/sheet1.xml": strToU8("<worksheet/>") }),
    );

  test.for([
    [
      "a sheet cut short after a whole row",
      () => withSheet(`${start}<row><c><v>1</v></c></row>`),
      /unclosed tag/,
    ],
    ["a column past the last", () => withRows('<row><c r="ZZZ2"><v>1</v></c></row>'), /too wide/],
    ["one part twice", withSheetTwice, /twice/],
  ] as const)("with %s is refused by both", async ([, create, cause]) => {
    expect((await readDocument(create())).fault).toMatch(cause);
    await expect(readDataset(create())).rejects.toThrow(cause);
  });
});

describe("a CSV file", () => {
  test("in UTF-16 gives the same cells", async () => {
    const media = mediaOf("csv", Buffer.from("\ufeffa\tb\r\né\t2\r\n", "utf16le"));

    expect((await readDocument(media)).rows[1]).toEqual(["é", "2"]);
    expect(await readDataset(media)).toEqual([[2, { value: "é" }]]);
  });

  test("in a Markdown fence gives the same rows", async () => {
    const media = mediaOf("csv", "```csv\na,b\n1,2\n```\n");

    expect((await readDocument(media)).rows).toEqual([
      ["a", "b"],
      ["1", "2"],
    ]);
    expect(await readDataset(media)).toEqual([[3, { value: "1" }]]);
  });

  test("never has its sep= line as a row", async () => {
    const media = mediaOf("csv", `sep=;\n${"Title;\n".repeat(49)}a;b\n1;2\n`);

    expect((await readDocument(media)).rows).toHaveLength(51);
    expect(await readDataset(media)).toEqual([[52, { value: "1" }]]);
  });

  test("that is cut short after an opening quotation mark does not pass for whole", async () => {
    const media = mediaOf("csv", 'a,b\n1,2\n"');

    expect((await readDocument(media)).fault).toMatch(/not closed, from line 3/);
    expect(await readDataset(media)).toEqual([
      [2, { value: "1" }],
      [3, { fault: expect.stringContaining("not closed") }],
    ]);
  });
});
