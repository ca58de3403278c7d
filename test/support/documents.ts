import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { strToU8, unzipSync, zipSync } from "fflate";
import { findFormatByFilename, type MediaFormat } from "../../src/documents/formats.ts";
import type { Media } from "../../src/documents/media.ts";

export function mediaOf(format: MediaFormat, content: string | Uint8Array): Media {
  const bytes = Buffer.from(content);

  return { format, bytes, sha256: createHash("sha256").update(bytes).digest("hex") };
}

/** A file that LibreOffice or qpdf wrote: see scripts/make-documents.sh. */
export function fixture(name: string, format = findFormatByFilename(name) as MediaFormat): Media {
  return mediaOf(format, readFileSync(new URL(`../fixtures/documents/${name}`, import.meta.url)));
}

/** An Office file with one of its parts rewritten. */
export function edited(media: Media, part: string, edit: (xml: string) => string): Media {
  const files = unzipSync(media.bytes);
  files[part] = strToU8(edit(Buffer.from(files[part] ?? []).toString()));

  return mediaOf(media.format, zipSync(files));
}

/** A PDF whose pages all draw the same content stream. */
export function pdfOf(stream: Uint8Array, { pages = 1, filter = "", fonts = "" } = {}): Media {
  const kids = Array.from({ length: pages }, (_, index) => `${index + 4} 0 R`);
  const font = `/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>${fonts}>>>>`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages}/Kids[${kids.join(" ")}]>>`,
    `<</Length ${stream.length}${filter}>>stream\n${Buffer.from(stream).toString("latin1")}\nendstream`,
    ...kids.map(() => `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R${font}>>`),
  ];

  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer<</Root 1 0 R/Size ${objects.length + 1}>>\nstartxref\n${file.length}\n%%EOF`;

  return mediaOf("pdf", Buffer.from(file + table + trailer, "latin1"));
}
