import { isBlank } from "./passage.ts";

/** 400 tokens, so that several frames fit a small budget. */
export const maxPassageBytes = 1600;
const minPieceBytes = 300;

export interface Piece {
  readonly text: string;
  /** Indexes into the lines, inclusive. */
  readonly from: number;
  readonly to: number;
}

/** A block as one piece, or as several if it is longer than `wholeUpTo` bytes. */
export function piecesOf(lines: readonly string[], wholeUpTo = maxPassageBytes): Piece[] {
  const parts = lines.map((text, at) => ({ text, from: at, to: at }));
  const whole = joined(parts, "\n");
  if (whole.every(({ text }) => Buffer.byteLength(text) <= wholeUpTo)) return whole;

  return grouped(parts).flatMap((group) => joined(group, "\n").flatMap(bySentence));
}

function bySentence(piece: Piece): Piece[] {
  if (Buffer.byteLength(piece.text) <= maxPassageBytes) return [piece];

  const parts = piece.text
    .split(/(?<=[.!?] |[。！？])/)
    .flatMap((sentence) => sentence.match(/.{1,398}(?:\s|$)|.{1,399}/gsu) ?? [])
    .map((text) => ({ ...piece, text }));

  return grouped(parts).flatMap((group) => joined(group, ""));
}

/** Cuts are chosen by the text around them, not by position, so that an edit moves only those near it. */
function grouped(parts: readonly Piece[]): Piece[][] {
  const groups: Piece[][] = [[]];
  let size = 0;

  for (const part of parts) {
    const bytes = Buffer.byteLength(part.text) + 1;
    const isCut = isBlank(part.text) || (size >= minPieceBytes && invitesCut(part.text));

    if (isCut || size + bytes > maxPassageBytes) {
      groups.push([]);
      size = 0;
    }

    groups.at(-1)?.push(part);
    size += bytes;
  }

  return groups;
}

/** True of about one text in eight. */
function invitesCut(text: string): boolean {
  let hash = 0;
  for (let at = 0; at < Math.min(text.length, 32); at++)
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);

  return hash >>> 29 === 0;
}

function joined(parts: readonly Piece[], separator: string): Piece[] {
  const start = parts.findIndex(({ text }) => !isBlank(text));
  const end = parts.findLastIndex(({ text }) => !isBlank(text));
  const [first, last] = [parts[start], parts[end]];
  if (!first || !last) return [];

  const texts = parts.slice(start, end + 1).map(({ text }) => text);

  return [{ text: texts.join(separator), from: first.from, to: last.to }];
}
