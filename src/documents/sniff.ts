// Checks that a file is of its declared format, without parsing it.
import { type FileSignature, formatTable, type MediaFormat } from "./formats.ts";
import type { Media } from "./media.ts";
import { decodeUnicode } from "./text.ts";

/** What a file's first bytes look like, read as Latin-1. */
const signatures: Readonly<Record<FileSignature, RegExp>> = {
  "a PDF": /^%PDF-/,
  "a zip archive": /^PK(\cC\cD|\cE\cF)/,
  "a binary Office file": /^\xd0\xcf\cQ\xe0\xa1\xb1\cZ\xe1/,
  "a PNG image": /^\x89PNG\r\n\cZ\n/,
  "a JPEG image": /^\xff\xd8\xff/,
  "a GIF image": /^GIF8[79]a/,
  "a WebP image": /^RIFF.{4}WEBP/s,
  "a gzip archive": /^.\x8b\cH/,
};

/** Says why the bytes are not of the declared format, or returns `undefined` if they appear to be. */
export function findFormatMismatch({ format, bytes }: Pick<Media, "format" | "bytes">): string | undefined {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const kind = detectSignature(file);
  const expected = formatTable[format];

  if (kind === "a binary Office file" && file.includes(Buffer.from("EncryptedPackage", "utf16le"))) {
    return "the Office file is encrypted; save a copy without a password";
  }
  if (expected.signature === undefined) return findTextMismatch(file, format, kind);
  if (file.length === 0) return `the file is empty, so it is not ${format}`;

  // Readers of PDF allow a preamble, which some mail and print systems add.
  if (format === "pdf" && kind === undefined && file.subarray(0, 1024).includes("%PDF-")) return undefined;
  if (kind !== expected.signature) return `the file is not ${format}${kind ? `: it is ${kind}` : ""}`;

  return expected.markers?.some((marker) => file.includes(marker, 0, "latin1")) === false
    ? `the file is not ${format}: it is ${kind} that is cut short or holds something else`
    : undefined;
}

function detectSignature(file: Buffer): FileSignature | undefined {
  const head = file.toString("latin1", 0, 12);

  return (Object.keys(signatures) as FileSignature[]).find((kind) => signatures[kind].test(head));
}

function findTextMismatch(
  file: Buffer,
  format: MediaFormat,
  kind: FileSignature | undefined,
): string | undefined {
  const text = decodeUnicode(file);

  // UTF-16 with no byte order mark can be valid UTF-8, but it is full of NULs.
  if (kind !== "a PDF" && "value" in text && !text.value.includes("\0")) return undefined;

  return kind ? `the file is not ${format}: it is ${kind}` : "the file is not UTF-8 text; save it as UTF-8";
}
