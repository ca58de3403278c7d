import { splitLines } from "../../documents/text.ts";
import { type FileOutline, HeadingTracker, isBlank, type Passage } from "./passage.ts";
import { maxPassageBytes, splitIntoPieces } from "./pieces.ts";

export type TextFormat = "markdown" | "text" | "code";

const maxFenceBytes = 4 * maxPassageBytes;

const fencePattern = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const atxHeading = /^ {0,3}(#{1,6})(?:\s|$)/;
const setextUnderline = /^ {0,3}(?:=+|-+)\s*$/;
const notProse = /^\s*(?:[-*+]\s|\d+[.)]\s|[>|])/;

/** Splits Markdown, plain text or source code into passages, following its paragraphs and headings. */
export function splitText(text: string, format: TextFormat): FileOutline {
  const lines = splitLines(text);
  const headings = new HeadingTracker();
  const passages: Passage[] = [];

  function add(start: number, end: number, wholeUpTo?: number): void {
    for (const { text, from, to } of splitIntoPieces(lines.slice(start, end), wholeUpTo)) {
      passages.push({
        text,
        trail: headings.trail,
        unit: "line",
        first: start + from + 1,
        last: start + to + 1,
      });
    }
  }

  /** The index of the first line after `start` that passes the test, or the number of lines if none does. */
  function findNextLine(start: number, test: (line: string, at: number) => boolean): number {
    let at = start + 1;
    while (at < lines.length && !test(lines[at] as string, at)) at++;

    return at;
  }

  function readPlainBlock(start: number): number {
    const startsTopLevel = (line: string, at: number) =>
      /^[^\s)\]}]/.test(line) && isBlank(lines[at - 1] ?? "");
    const end = findNextLine(start, format === "code" ? startsTopLevel : isBlank);
    add(start, end);

    return end;
  }

  function readFencedBlock(start: number, fence: string): number {
    const closes = (line: string) => line.trim().startsWith(fence) && /^(?:`+|~+)$/.test(line.trim());
    const end = findNextLine(start, closes) + 1;
    add(start, end, maxFenceBytes);

    return end;
  }

  function readMarkdownBlock(start: number, line: string): number {
    const fence = fencePattern.exec(line)?.[1];
    if (fence) return readFencedBlock(start, fence);

    const level = atxHeading.exec(line)?.[1]?.length;
    if (level) headings.enter(level, line.trim().slice(level, 300).replace(/\s#+$/, ""));
    if (level || setextUnderline.test(line)) return start + 1;

    const below = lines[start + 1] ?? "";
    if (setextUnderline.test(below) && !notProse.test(line)) {
      headings.enter(below.includes("=") ? 1 : 2, line);
      return start + 2;
    }

    const end = findNextLine(
      start,
      (one) => isBlank(one) || [atxHeading, fencePattern, setextUnderline].some((ends) => ends.test(one)),
    );
    add(start, end);

    return end;
  }

  function readFrontMatter(): number {
    const end = lines[0] === "---" ? lines.indexOf("---", 1) : -1;
    if (end < 0 || !/^[\w-]+:/.test(lines[1] ?? "")) return 0;
    add(1, end);

    return end + 1;
  }

  for (let at = format === "markdown" ? readFrontMatter() : 0; at < lines.length; ) {
    const line = lines[at] as string;

    if (isBlank(line)) at++;
    else at = format === "markdown" ? readMarkdownBlock(at, line) : readPlainBlock(at);
  }

  return { passages, headings: headings.all };
}
