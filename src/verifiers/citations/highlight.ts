// Finds a quote in the original text, so that the page can highlight it.

import { normalizeText } from "../../documents/typography.ts";

/** The original text, split where a quote begins and ends. */
export interface HighlightedText {
  readonly before: string;
  readonly marked: string;
  readonly after: string;
}

export interface TextRange {
  readonly start: number;
  readonly end: number;
}

/** Beyond this many characters, only a quote that matches exactly is found. */
const maxSearchLength = 200_000;

// Matches a hyphen at the end of a line, a soft hyphen, a run of spaces, or a character with its accents.
const pieces = /((?<=\p{L})[-\u2010]\n(?=\p{L}))|\u00AD\s*\n\s*|([\s\u0085]+)|\P{M}\p{M}*/gu;

/**
 * Finds a quote in text, tolerating the same differences in typesetting as the validation of citations
 * does.
 */
export function findQuote(text: string, quote: string | undefined): TextRange | undefined {
  const words = normalizeText(quote ?? "");
  if (quote === undefined || words === "") return undefined;

  const start = text.indexOf(quote);
  if (start >= 0) return { start, end: start + quote.length };

  for (const hyphen of ["- ", "", "-"]) {
    const span = findQuoteInReading(text.slice(0, maxSearchLength), words, hyphen);
    if (span) return span;
  }

  return undefined;
}

function findQuoteInReading(text: string, words: string, hyphen: string): TextRange | undefined {
  const origins: TextRange[] = [];
  let reading = "";
  let isAfterSpace = false;

  for (const { 0: piece, 1: broken, 2: space, index } of text.matchAll(pieces)) {
    const read: string = space ? (isAfterSpace ? "" : " ") : broken ? hyphen : normalizePiece(piece);
    if (read === "") continue;

    reading += read;
    isAfterSpace = read.endsWith(" ");
    while (origins.length < reading.length) origins.push({ start: index, end: index + piece.length });
  }

  const at = reading.indexOf(words);
  const [first, last] = [origins[at], origins[at + words.length - 1]];

  return first && last && { start: first.start, end: last.end };
}

function normalizePiece(piece: string): string {
  return piece.length === 1 && piece < "\x80" ? piece : normalizeText(piece);
}

/** Splits text around a span. Each part is cut to `maxLength` characters, with an ellipsis at the cut. */
export function highlightRange(
  text: string,
  span: TextRange | undefined,
  maxLength: number,
): HighlightedText {
  const { start, end } = span ?? { start: 0, end: 0 };
  const head = (part: string): string => (part.length > maxLength ? `${part.slice(0, maxLength)}…` : part);

  return {
    before: (start > maxLength
      ? `…${text.slice(start - maxLength, start)}`
      : text.slice(0, start)
    ).toWellFormed(),
    marked: head(text.slice(start, end)).toWellFormed(),
    after: head(text.slice(end)).toWellFormed(),
  };
}
