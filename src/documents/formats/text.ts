import type { DocumentContent } from "../extraction.ts";
import { decodeDocument } from "../text.ts";

/** Plain text, Markdown and HTML are given as their source. */
export function extract(bytes: Uint8Array): DocumentContent<"text"> {
  return { text: decodeDocument(bytes) };
}
