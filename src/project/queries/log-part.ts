import type { Content } from "../../store/store.ts";
import type { Workspace } from "../workspace.ts";
import { attemptOutput } from "./log.ts";

/** A range in bytes. `tail` keeps only the end of what `offset` and `length` select. */
export interface Part {
  readonly offset?: number;
  readonly length?: number;
  readonly tail?: number;
}

type Pieces = AsyncIterable<Uint8Array>;

/** Streams one attempt's log, or a range of it. */
export async function logPart(ws: Workspace, run: string, id: string, part: Part): Promise<Pieces> {
  return partOf(await attemptOutput(ws, run, id), part);
}

export async function partOf(
  content: Content,
  { offset = 0, length = Infinity, tail }: Part,
): Promise<Pieces> {
  if (!content.seek) {
    const range = between(content, offset, offset + length);

    return tail === undefined ? range : last(range, tail);
  }

  const end = Math.min(offset + length, await content.seek.size());
  const start = Math.min(Math.max(offset, end - (tail ?? end)), end);

  return between(content.seek.from(start), 0, end - start);
}

async function* between(pieces: Pieces, start: number, end: number): Pieces {
  let at = 0;

  for await (const piece of pieces) {
    if (at + piece.length > start) yield piece.subarray(Math.max(start - at, 0), end - at);

    at += piece.length;
    if (at >= end) return;
  }
}

async function* last(pieces: Pieces, size: number): Pieces {
  const kept: Uint8Array[] = [];
  let held = 0;

  for await (const piece of pieces) {
    kept.push(piece);
    held += piece.length;
    while (held - (kept[0]?.length ?? 0) >= size) held -= kept.shift()?.length ?? 0;
  }

  yield Buffer.concat(kept).subarray(-size);
}
