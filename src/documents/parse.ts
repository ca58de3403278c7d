import type { Got } from "../core/result.ts";
import type { Extract, Extraction } from "./extraction.ts";
import type { ExtractableFormat } from "./formats.ts";
import { textOf } from "./text.ts";
import { attempt } from "./unreadable.ts";

const source = (format: "text" | "markdown" | "html") => async (): Promise<Extract> => (bytes) => ({
  format,
  text: textOf(bytes),
});

const loaders: Readonly<Record<ExtractableFormat, () => Promise<Extract>>> = {
  pdf: async () => (await import("./pdf.ts")).extractPdf,
  pptx: async () => (await import("./pptx.ts")).extractPptx,
  docx: async () => (await import("./docx.ts")).extractDocx,
  xlsx: async () => (await import("./xlsx.ts")).extractXlsx,
  csv: async () => (await import("./csv.ts")).extractCsv,
  json: async () => (await import("./json.ts")).extractJson,
  text: source("text"),
  markdown: source("markdown"),
  html: source("html"),
};

/** Extracts on the calling thread, with no limit on time or memory. */
export async function parse(format: ExtractableFormat, bytes: Uint8Array): Promise<Got<Extraction>> {
  const extract = await loaders[format]();

  return attempt(format, () => extract(bytes));
}
