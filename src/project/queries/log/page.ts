// Splits an attempt's log into pages of whole lines, for the run page.

import { buffer } from "node:stream/consumers";
import type { Content } from "../../../store/store.ts";
import type { Workspace } from "../../workspace.ts";
import type { LogPage } from "../views.ts";
import { attemptOutput } from "./log.ts";
import { partOf } from "./range.ts";

const mostBytes = 32 * 1024;
const mostLines = 400;
const newline = 10;

/** Selects the page that starts at `from`, or the one that ends at `before`. With neither, the last page. */
export interface LogPlace {
  readonly from?: number;
  readonly before?: number;
}

export async function logPage(ws: Workspace, run: string, id: string, place: LogPlace): Promise<LogPage> {
  return pageOf(await attemptOutput(ws, run, id), place);
}

export async function pageOf(content: Content, { from, before }: LogPlace): Promise<LogPage> {
  const until = from === undefined ? (before ?? Number.POSITIVE_INFINITY) : from + mostBytes + 1;
  // One extra byte is read, to see whether the page's edge falls inside a line.
  const { kept, size } = await bytesBefore(content, until, mostBytes + 1);

  const reached = Math.min(until, size);
  if (from === undefined) {
    const bytes = lastLines(kept);
    return { start: reached - bytes.length, end: reached, size, text: bytes.toString() };
  }

  const start = Math.min(from, size);
  const bytes = firstLines(kept.subarray(kept.length - (reached - start)));

  return { start, end: start + bytes.length, size, text: bytes.toString() };
}

/** Reads up to `tail` bytes that end at `until` or at the end of the log. Also returns the log's size. */
async function bytesBefore(
  content: Content,
  until: number,
  tail: number,
): Promise<{ kept: Buffer; size: number }> {
  if (content.seek) {
    const size = await content.seek.size();

    return { kept: await buffer(await partOf(content, { length: Math.min(until, size), tail })), size };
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

function firstLines(bytes: Buffer): Buffer {
  const breaks = breaksIn(bytes);
  if (bytes.length <= mostBytes && breaks.length < mostLines) return bytes;

  const whole = [0, 1, 2, 3].map((back) => mostBytes - back).find((at) => startsCharacter(bytes, at));

  return bytes.subarray(0, breaks.slice(0, mostLines).at(-1) ?? whole ?? mostBytes);
}

function lastLines(bytes: Buffer): Buffer {
  const breaks = breaksIn(bytes);
  if (bytes.length <= mostBytes && breaks.length < mostLines) return bytes;

  const whole = [1, 2, 3, 4].find((at) => startsCharacter(bytes, at));

  return bytes.subarray(breaks.slice(-mostLines)[0] ?? whole ?? 1);
}

/** The offsets at which lines start, except for the first line. */
function breaksIn(bytes: Buffer): readonly number[] {
  return [...bytes.keys()].filter((at) => bytes[at - 1] === newline);
}

function startsCharacter(bytes: Buffer, at: number): boolean {
  return (bytes[at] ?? 0) >> 6 !== 0b10;
}
