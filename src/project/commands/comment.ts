import { ProvisoError } from "../../core/error.ts";
import { toStorableText } from "../../engine/run-context.ts";
import type { Masker } from "../../process/mask.ts";

export const maxCommentLength = 65_536;

/** Validates a comment and masks its secrets for storing. A blank one becomes `undefined`. */
export function prepareComment(masker: Masker, text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  if (typeof text !== "string" || text.length > maxCommentLength) {
    throw new ProvisoError("USAGE", `A comment is text of at most ${maxCommentLength} characters.`);
  }

  return toStorableText(masker, text.trim()) || undefined;
}
