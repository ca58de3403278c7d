// Splits an attempt's log into pages of whole lines, for the run page.

import { buffer } from "node:stream/consumers";
import type { Content } from "../../../store/store.ts";
import type { Workspace } from "../../workspace.ts";
import type { LogPage } from "../views.ts";
import { openAttemptLog } from "./log.ts";
import { readRange } from "./range.ts";

const maxPageBytes = 32 * 1024;
const maxPageLines = 400;
const newline = 10;

/** Selects the page that starts at `from`, or the one that ends at `before`. With neither, the last page. */
export interface LogPosition {
  readonly from?: number;
  readonly before?: number;
}

export async function readLogPage(
  ws: Workspace,
  run: string,
  id: string,
  position: LogPosition,
): Promise<LogPage> {
  return readPage(await openAttemptLog(ws, run, id), position);
}

export async function readPage(content: Content, { from, before }: LogPosition): Promise<LogPage> {
  const until = from === undefined ? (before ?? Number.POSITIVE_INFINITY) : from + maxPageBytes + 1;
  // One extra byte is read, to see whether the page's edge falls inside a line.
  const { kept, size } = await readBytesBefore(content, until, maxPageBytes + 1);

  const reached = Math.min(until, size);
  if (from === undefined) {
    const bytes = takeLastLines(kept);
    return { start: reached - bytes.length, end: reached, size, text: bytes.toString() };
  }

  const start = Math.min(from, size);
  const bytes = takeFirstLines(kept.subarray(kept.length - (reached - start)));

  return { start, end: start + bytes.length, size, text: bytes.toString() };
}

/** Reads up to `tail` bytes that end at `until` or at the end of the log. Also returns the log's size. */
async function readBytesBefore(
  content: Content,
  until: number,
  tail: number,
): Promise<{ kept: Buffer; size: number }> {
  if (content.seek) {
    const size = await content.seek.size();

    return { kept: await buffer(await readRange(content, { length: Math.min(until, size), tail })), size };
  }

  let kept: Buffer = Buffer.alloc(0);
  let size = 0;

  for await (const piece of content) {
    const wanted = piece.subarray(0, Math.max(until - size, 0)).subarray(-tail);
    if (wanted.length > 0) kept = Buffer.concat([kept, wanted]).subarray(-tail);
    size += piece.length;
  }

  return { kept, size };
}

function takeFirstLines(bytes: Buffer): Buffer {
  const breaks = findLineStarts(bytes);
  if (bytes.length <= maxPageBytes && breaks.length < maxPageLines) return bytes;

  const whole = [0, 1, 2, 3].map((back) => maxPageBytes - back).find((at) => startsCharacter(bytes, at));

  return bytes.subarray(0, breaks.slice(0, maxPageLines).at(-1) ?? whole ?? maxPageBytes);
}

function takeLastLines(bytes: Buffer): Buffer {
  const breaks = findLineStarts(bytes);
  if (bytes.length <= maxPageBytes && breaks.length < maxPageLines) return bytes;

  const whole = [1, 2, 3, 4].find((at) => startsCharacter(bytes, at));

  return bytes.subarray(breaks.slice(-maxPageLines)[0] ?? whole ?? 1);
}

/** The offsets at which lines start, except for the first line. */
function findLineStarts(bytes: Buffer): readonly number[] {
  return [...bytes.keys()].filter((at) => bytes[at - 1] === newline);
}

function startsCharacter(bytes: Buffer, at: number): boolean {
  return (bytes[at] ?? 0) >> 6 !== 0b10;
}
