import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { Got } from "../../core/result.ts";

export const notUnicode = 'is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8")';

/** It throws on bytes that are no text: a letter read wrongly could change a verdict. */
export function decoderFor(firstBytes: Uint8Array): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(firstBytes) ?? "utf-8", { fatal: true });
}

export function textOf(bytes: Uint8Array): Got<string> {
  try {
    return { value: decoderFor(bytes).decode(bytes) };
  } catch {
    return { fault: notUnicode };
  }
}
