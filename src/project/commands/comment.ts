import { ProvisoError } from "../../core/error.ts";
import { storable } from "../../engine/drive.ts";
import type { Masker } from "../../process/mask.ts";

export const longestComment = 65_536;

/** Validates a comment and masks its secrets for storing. A blank one becomes `undefined`. */
export function commentFrom(masker: Masker, text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  if (typeof text !== "string" || text.length > longestComment) {
    throw new ProvisoError("USAGE", `A comment is text of at most ${longestComment} characters.`);
  }

  return storable(masker, text.trim()) || undefined;
}
