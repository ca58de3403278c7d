import { isUtf8 } from "node:buffer";
import type { MediaFormat } from "./formats.ts";
import type { Media } from "./media.ts";

/** What a file's first bytes look like, read as Latin-1. */
const signatures = {
  "a PDF": /^%PDF-/,
  "a zip archive": /^PK(\cC\cD|\cE\cF)/,
  "a binary Office file": /^\xd0\xcf\cQ\xe0\xa1\xb1\cZ\xe1/,
  "a PNG image": /^\x89PNG\r\n\cZ\n/,
  "a JPEG image": /^\xff\xd8\xff/,
  "a GIF image": /^GIF8[79]a/,
  "a WebP image": /^RIFF.{4}WEBP/s,
  "a gzip archive": /^.\x8b\cH/,
} as const;

type Kind = keyof typeof signatures;

const utf16 = (name: string) => Buffer.from(name, "utf16le");

/** Formats that share a container differ in the names of what it holds. */
const binary: Partial<Record<MediaFormat, { kind: Kind; holds?: readonly (string | Buffer)[] }>> = {
  pdf: { kind: "a PDF" },
  docx: { kind: "a zip archive", holds: ["word/"] },
  xlsx: { kind: "a zip archive", holds: ["xl/w"] },
  pptx: { kind: "a zip archive", holds: ["ppt/"] },
  doc: { kind: "a binary Office file", holds: [utf16("WordDocument")] },
  xls: { kind: "a binary Office file", holds: [utf16("Workbook"), utf16("Book\0")] },
  ppt: { kind: "a binary Office file", holds: [utf16("PowerPoint Document")] },
  png: { kind: "a PNG image" },
  jpeg: { kind: "a JPEG image" },
  gif: { kind: "a GIF image" },
  webp: { kind: "a WebP image" },
  zip: { kind: "a zip archive" },
  tar_gz: { kind: "a gzip archive" },
};

/** Why the bytes are not of the declared format, judged without parsing them. */
export function formatFault({ format, bytes }: Pick<Media, "format" | "bytes">): string | undefined {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const kind = kindOf(file);
  const expected = binary[format];

  if (kind === "a binary Office file" && file.includes(utf16("EncryptedPackage"))) {
    return "the Office file is encrypted; save a copy without a password";
  }
  if (expected === undefined) return textFault(file, format, kind);
  if (file.length === 0) return `the file is empty, so it is not ${format}`;

  // Readers of PDF allow a preamble, which some mail and print systems add.
  if (format === "pdf" && kind === undefined && file.subarray(0, 1024).includes("%PDF-")) return undefined;
  if (kind !== expected.kind) return `the file is not ${format}${kind ? `: it is ${kind}` : ""}`;

  return expected.holds?.some((name) => file.includes(name)) === false
    ? `the file is not ${format}: it is ${kind} that is cut short or holds something else`
    : undefined;
}

function kindOf(file: Buffer): Kind | undefined {
  const head = file.toString("latin1", 0, 12);

  return (Object.keys(signatures) as Kind[]).find((kind) => signatures[kind].test(head));
}

function textFault(file: Buffer, format: MediaFormat, kind: Kind | undefined): string | undefined {
  // UTF-16 of plain letters is valid UTF-8, but full of NULs.
  if (kind !== "a PDF" && isUtf8(file) && !file.includes(0)) return undefined;

  return kind ? `the file is not ${format}: it is ${kind}` : "the file is not UTF-8 text; save it as UTF-8";
}
