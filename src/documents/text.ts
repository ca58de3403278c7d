// Turns bytes into text: UTF-8, or UTF-16 with a byte order mark. The mark is dropped.
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { Fallible } from "../core/result.ts";
import { checkTextSize } from "./limits.ts";

export const notUnicode = 'is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8")';

/** The decoder throws on invalid bytes, because a letter that is read wrongly could change a verdict. */
export function createDecoder(firstBytes: Uint8Array): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(firstBytes) ?? "utf-8", { fatal: true });
}

export function decodeUnicode(bytes: Uint8Array): Fallible<string> {
  try {
    return { value: createDecoder(bytes).decode(bytes) };
  } catch {
    return { fault: notUnicode };
  }
}

/** Decodes a document. Throws if it is not Unicode, or is over the limit for one extraction. */
export function decodeDocument(bytes: Uint8Array): string {
  checkTextSize(bytes.length);

  return createDecoder(bytes).decode(bytes);
}

/** Splits at any line ending. A final line break does not start another line. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  if (lines.at(-1) === "") lines.pop();

  return lines;
}

/** Whether a line is a Markdown code fence, which a pasted table often still has. */
export function isFence(line: string): boolean {
  return /^```\w*\s*$/.test(line);
}
