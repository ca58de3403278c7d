import { linesOf } from "../../documents/text.ts";
import { Headings, isBlank, type Outline, type Passage } from "./passage.ts";
import { maxPassageBytes, piecesOf } from "./pieces.ts";

export type TextFormat = "markdown" | "text" | "code";

const maxFenceBytes = 4 * maxPassageBytes;

const opensFence = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const hashes = /^ {0,3}(#{1,6})(?:\s|$)/;
const underline = /^ {0,3}(?:=+|-+)\s*$/;
const notProse = /^\s*(?:[-*+]\s|\d+[.)]\s|[>|])/;

export function splitText(text: string, format: TextFormat): Outline {
  const lines = linesOf(text);
  const headings = new Headings();
  const passages: Passage[] = [];

  function add(start: number, end: number, wholeUpTo?: number): void {
    for (const { text, from, to } of piecesOf(lines.slice(start, end), wholeUpTo)) {
      passages.push({
        text,
        trail: headings.trail,
        unit: "line",
        first: start + from + 1,
        last: start + to + 1,
      });
    }
  }

  /** The index of the first line after `start` that passes the test, or the end of the file. */
  function next(start: number, test: (line: string, at: number) => boolean): number {
    let at = start + 1;
    while (at < lines.length && !test(lines[at] as string, at)) at++;

    return at;
  }

  function plainBlock(start: number): number {
    const startsTopLevel = (line: string, at: number) =>
      /^[^\s)\]}]/.test(line) && isBlank(lines[at - 1] ?? "");
    const end = next(start, format === "code" ? startsTopLevel : isBlank);
    add(start, end);

    return end;
  }

  function fenced(start: number, fence: string): number {
    const closes = (line: string) => line.trim().startsWith(fence) && /^(?:`+|~+)$/.test(line.trim());
    const end = next(start, closes) + 1;
    add(start, end, maxFenceBytes);

    return end;
  }

  function markdownBlock(start: number, line: string): number {
    const fence = opensFence.exec(line)?.[1];
    if (fence) return fenced(start, fence);

    const level = hashes.exec(line)?.[1]?.length;
    if (level) headings.enter(level, line.trim().slice(level, 300).replace(/\s#+$/, ""));
    if (level || underline.test(line)) return start + 1;

    const below = lines[start + 1] ?? "";
    if (underline.test(below) && !notProse.test(line)) {
      headings.enter(below.includes("=") ? 1 : 2, line);
      return start + 2;
    }

    const end = next(
      start,
      (one) => isBlank(one) || [hashes, opensFence, underline].some((ends) => ends.test(one)),
    );
    add(start, end);

    return end;
  }

  function frontMatter(): number {
    const end = lines[0] === "---" ? lines.indexOf("---", 1) : -1;
    if (end < 0 || !/^[\w-]+:/.test(lines[1] ?? "")) return 0;
    add(1, end);

    return end + 1;
  }

  for (let at = format === "markdown" ? frontMatter() : 0; at < lines.length; ) {
    const line = lines[at] as string;

    if (isBlank(line)) at++;
    else at = format === "markdown" ? markdownBlock(at, line) : plainBlock(at);
  }

  return { passages, headings: headings.all };
}
