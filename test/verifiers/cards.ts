import { strToU8, zipSync } from "fflate";
import { SaxesParser } from "saxes";

export function cardOf(inputs: object, checks: Record<string, object>, more: object = {}) {
  const requirements = Object.entries(checks).map(([id, check]) => ({ id, statement: `It is ${id}`, check }));

  return {
    apiVersion: "proviso/v1",
    kind: "Verifier",
    metadata: { name: "sample", version: "1.0.0" },
    spec: { inputs, requirements, ...more },
  };
}

export function assertion(path: string, operator: string | object, expected?: unknown) {
  return { kind: "assert", path, operator, expected };
}

export function typedSlot(type: string) {
  return { type: "json", schema: { type } };
}

/** Each element of an XML document, in order. It throws unless the document is well-formed. */
export function elementsOf(xml: string): Record<string, string>[] {
  const elements: Record<string, string>[] = [];
  const parser = new SaxesParser();

  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.write(xml).close();

  return elements;
}

type Cell = string | number | { xml: string };

/** A workbook whose cell style 1 is a date, and 2 a code of five digits. */
export function workbookOf(sheets: Record<string, Cell[][]>, texts: string[] = []): Uint8Array {
  const types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const relation = (id: string, type: string, target: string) =>
    `<Relationship Id="${id}" Type="${types}/${type}" Target="${target}"/>`;
  const names = Object.keys(sheets);

  const parts = {
    "_rels/.rels": `<Relationships>${relation("w", "officeDocument", "xl/workbook.xml")}</Relationships>`,
    "xl/workbook.xml": `<workbook xmlns:r="${types}"><sheets>${names.map((name, n) => `<sheet name="${name}" r:id="s${n}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${relation("y", "styles", "styles.xml")}${relation("t", "sharedStrings", "texts.xml")}${names.map((_, n) => relation(`s${n}`, "worksheet", `s${n}.xml`)).join("")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
    "xl/texts.xml": `<sst>${texts.map((text) => `<si><t>${text}</t></si>`).join("")}</sst>`,
    ...Object.fromEntries(names.map((name, n) => [`xl/s${n}.xml`, sheetOf(sheets[name])])),
  };

  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

function sheetOf(rows: Cell[][]): string {
  const cellOf = (cell: Cell) => {
    if (typeof cell === "object") return cell.xml;
    return typeof cell === "number"
      ? `<c><v>${cell}</v></c>`
      : `<c t="inlineStr"><is><t>${cell}</t></is></c>`;
  };

  return `<worksheet><sheetData>${rows.map((row) => `<row>${row.map(cellOf).join("")}</row>`).join("")}</sheetData></worksheet>`;
}
