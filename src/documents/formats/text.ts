import type { Content } from "../extraction.ts";
import { textOf } from "../text.ts";

/** Plain text, Markdown and HTML are given as their source. */
export function extract(bytes: Uint8Array): Content<"text"> {
  return { text: textOf(bytes) };
}
