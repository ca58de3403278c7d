// Cuts a long block of text into pieces that are small enough to be frames.

import { isBlank } from "./passage.ts";

/** This is 400 tokens, so that several frames fit a small budget. */
export const maxPassageBytes = 1600;
const minPieceBytes = 300;

export interface TextPiece {
  readonly text: string;
  /** The indexes of the first and last line, inclusive. */
  readonly from: number;
  readonly to: number;
}

/** Returns a block as one piece, or as several if it is longer than `wholeUpTo` bytes. */
export function splitIntoPieces(lines: readonly string[], wholeUpTo = maxPassageBytes): TextPiece[] {
  const parts = lines.map((text, at) => ({ text, from: at, to: at }));
  const whole = joinParts(parts, "\n");
  if (whole.every(({ text }) => Buffer.byteLength(text) <= wholeUpTo)) return whole;

  return groupParts(parts).flatMap((group) => joinParts(group, "\n").flatMap(splitBySentence));
}

function splitBySentence(piece: TextPiece): TextPiece[] {
  if (Buffer.byteLength(piece.text) <= maxPassageBytes) return [piece];

  const parts = piece.text
    .split(/(?<=[.!?] |[。！？])/)
    .flatMap((sentence) => sentence.match(/.{1,398}(?:\s|$)|.{1,399}/gsu) ?? [])
    .map((text) => ({ ...piece, text }));

  return groupParts(parts).flatMap((group) => joinParts(group, ""));
}

/**
 * Groups parts into pieces. Cut points depend on the text and not on position, so an edit moves only the
 * nearby ones.
 */
function groupParts(parts: readonly TextPiece[]): TextPiece[][] {
  const groups: TextPiece[][] = [[]];
  let size = 0;

  for (const part of parts) {
    const bytes = Buffer.byteLength(part.text) + 1;
    const isCut = isBlank(part.text) || (size >= minPieceBytes && isCutPoint(part.text));

    if (isCut || size + bytes > maxPassageBytes) {
      groups.push([]);
      size = 0;
    }

    groups.at(-1)?.push(part);
    size += bytes;
  }

  return groups;
}

/** A hash test that is true for about one text in eight. */
function isCutPoint(text: string): boolean {
  let hash = 0;
  for (let at = 0; at < Math.min(text.length, 32); at++)
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);

  return hash >>> 29 === 0;
}

function joinParts(parts: readonly TextPiece[], separator: string): TextPiece[] {
  const start = parts.findIndex(({ text }) => !isBlank(text));
  const end = parts.findLastIndex(({ text }) => !isBlank(text));
  const [first, last] = [parts[start], parts[end]];
  if (!first || !last) return [];

  const texts = parts.slice(start, end + 1).map(({ text }) => text);

  return [{ text: texts.join(separator), from: first.from, to: last.to }];
}
