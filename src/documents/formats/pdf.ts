// Extracts the text of each page of a PDF. It refuses a file of which any text would be lost.

import { getDocumentProxy } from "unpdf";
import type { DocumentContent, Page } from "../extraction.ts";
import { checkPageCount, createTextCounter } from "../limits.ts";
import { UnreadableDocumentError } from "../unreadable.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const encrypted = "the PDF is encrypted; save a copy without a password or restrictions";
const unmapped =
  "the PDF has Chinese, Japanese or Korean text with no map to Unicode; export it again as PDF/A, or run OCR on it";

export async function extract(bytes: Uint8Array): Promise<DocumentContent<"pages">> {
  let lacksCharacterMap = false;
  const pdf = await open(bytes, () => {
    lacksCharacterMap = true;
  });

  try {
    const { info } = await pdf.getMetadata();
    if ((info as { EncryptFilterName?: string | null }).EncryptFilterName)
      throw new UnreadableDocumentError(encrypted);
    checkPageCount(pdf.numPages, "pages");

    const pages = await readPages(pdf);
    if (lacksCharacterMap) throw new UnreadableDocumentError(unmapped);
    if (pages.every(({ text }) => text === "")) {
      throw new UnreadableDocumentError(
        "the PDF has no text, so it is probably scanned; run OCR on it first",
      );
    }

    return { pages };
  } finally {
    await pdf.destroy();
  }
}

async function open(bytes: Uint8Array, onCharacterMap: () => void): Promise<Pdf> {
  // PDF.js ships without Adobe's character maps, and silently drops the text of a font that needs one.
  class BinaryDataFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      if (kind === "cMapUrl") onCharacterMap();
      throw new Error("no such data is installed");
    }
  }

  try {
    // PDF.js detaches its buffer, and by default skips what it cannot parse, which would hide text.
    return await getDocumentProxy(new Uint8Array(bytes), {
      stopAtErrors: true,
      verbosity: 0,
      BinaryDataFactory,
    });
  } catch (error) {
    throw error instanceof Error && error.name === "PasswordException"
      ? new UnreadableDocumentError(encrypted)
      : error;
  }
}

async function readPages(pdf: Pdf): Promise<Page[]> {
  const countText = createTextCounter();
  const pages: Page[] = [];

  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");

    pages.push({ number, text: countText(text.trimEnd()) });
    page.cleanup();
  }

  return pages;
}
