import { ProvisoError } from "../../core/error.ts";
import { storable } from "../../engine/drive.ts";
import type { Masker } from "../../process/mask.ts";

export const longestComment = 65_536;

/** A comment as it is stored. A blank one is none. */
export function commentFrom(masker: Masker, text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  if (typeof text !== "string" || text.length > longestComment) {
    throw new ProvisoError("USAGE", `A comment is text of at most ${longestComment} characters.`);
  }

  return storable(masker, text.trim()) || undefined;
}
