import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { strToU8, unzipSync, zipSync } from "fflate";
import type { Answer, Site } from "../site.ts";
import { KiB, MiB, type Trial, times } from "../trial.ts";
import { asserting, card, dataset, verify } from "./cards.ts";

const word = partsOf("terms.docx");

function partsOf(fixture: string): Record<string, Uint8Array> {
  return unzipSync(readFileSync(new URL(`../../../test/fixtures/documents/${fixture}`, import.meta.url)));
}

/** A zip that inflates to `size` bytes, and to less than 100 times its own size. */
export function archive(size: number, parts: Record<string, Uint8Array> = {}): Uint8Array {
  const ballast = randomBytes(Math.ceil(size / 50));
  const zeros = new Uint8Array(size - ballast.length);

  return zipSync({ ...parts, "ballast.bin": ballast, "zeros.bin": zeros }, { level: 1 });
}

function extract(site: Site, format: string, name: string, bytes: string | Uint8Array): Promise<Answer> {
  const spec = {
    inputs: { a: { type: "media", formats: [format] } },
    steps: [{ id: "read", action: { kind: "extract", from: "inputs.a" } }],
    requirements: [asserting("steps.read.output.format")],
  };

  return verify(site, card(spec), bytes, name);
}

/** A Word file with `xml` at the start of its body. */
function docx(xml: string, parts: Record<string, Uint8Array> = {}): Uint8Array {
  const body = Buffer.from(word["word/document.xml"] ?? [])
    .toString()
    .replace("<w:body>", `$&${xml}`);

  return zipSync({ ...word, ...parts, "word/document.xml": strToU8(body) });
}

function pdf(pages: number): string {
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const drawing = "BT /F 12 Tf 10 10 Td (Terms) Tj ET";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages}/Kids[${times(pages, (at) => `${at + 4} 0 R`).join(" ")}]>>`,
    `<</Length ${drawing.length}>>stream\n${drawing}\nendstream`,
    ...times(pages, () => `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R${font}>>`),
  ];

  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;

  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }

  return `${file}${table}trailer<</Root 1 0 R/Size ${objects.length + 1}>>\nstartxref\n${file.length}\n%%EOF`;
}

export const documentTrials: readonly Trial[] = [
  {
    limit: "Times its own size that it inflates to, above 1 MiB",
    usual: 5,
    refusal: /inconclusive.*times its size/s,
    bring(size, site) {
      const ballast = { "ballast.bin": crypto.getRandomValues(new Uint8Array(64 * KiB)) };
      // The spaces pack to a thousandth, and so add a tenth to the file.
      const spaces = " ".repeat(docx("", ballast).length * size * 1.12);

      return extract(site, "docx", "a.docx", docx(spaces, ballast));
    },
  },
  {
    limit: "Its entries",
    usual: 100,
    refusal: /inconclusive.*entries/s,
    bring(size, site) {
      const parts = times(size - Object.keys(word).length, (at) => [`media/${at}`, new Uint8Array(1)]);

      return extract(site, "docx", "a.docx", docx("", Object.fromEntries(parts)));
    },
  },
  {
    limit: "Pages or slides",
    usual: 30,
    refusal: /inconclusive.*pages, over/s,
    bring: (size, site) => extract(site, "pdf", "a.pdf", pdf(size)),
  },
  {
    limit: "Text of one extraction, cell addresses included",
    usual: 100 * KiB,
    refusal: /inconclusive.*of text/s,
    bring: (size, site) => extract(site, "text", "a.txt", "a".repeat(size)),
  },
  {
    limit: "Levels of nesting in XML",
    usual: 15,
    refusal: /inconclusive.*deep/s,
    bring: (size, site) =>
      extract(site, "docx", "a.docx", docx("<a>".repeat(size - 2) + "</a>".repeat(size - 2))),
  },
  {
    limit: "What an archive or Office file inflates to",
    usual: 5 * MiB,
    refusal: /inconclusive.*more than 200 MiB/s,
    bring: (size, site) => extract(site, "docx", "a.docx", archive(size, word)),
  },
  {
    limit: "Columns of a sheet",
    usual: 30,
    refusal: /DATASET_INVALID.*too wide/s,
    bring(size, site) {
      const cells = (text: (at: number) => string): string =>
        `<row>${times(size, (at) => `<c t="inlineStr"><is><t>${text(at)}</t></is></c>`).join("")}</row>`;
      const rows = cells((at) => (at === 0 ? "a" : `c${at}`)) + cells(String);
      const sheet = strToU8(`<worksheet><sheetData>${rows}</sheetData></worksheet>`);

      return dataset(
        site,
        "rows.xlsx",
        zipSync({ ...partsOf("totals.xlsx"), "xl/worksheets/sheet1.xml": sheet }),
      );
    },
  },
];
