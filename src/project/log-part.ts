import { ProvisoError } from "../core/error.ts";
import { log } from "./log.ts";
import type { Workspace } from "./workspace.ts";

/** In bytes. `tail` is taken from what the other two leave. */
export interface Part {
  readonly offset?: number;
  readonly length?: number;
  readonly tail?: number;
}

type Pieces = AsyncIterable<Uint8Array>;

/** What one attempt printed, or a part of it. */
export async function logPart(ws: Workspace, run: string, id: string, part: Part): Promise<Pieces> {
  const attempt = (await log(ws, { run })).attempts.find((entry) => `${entry.id}` === id);
  if (!attempt)
    throw new ProvisoError("ATTEMPT_NOT_FOUND", `Run ${run} has no such attempt. Its log lists their ids.`);

  const { offset = 0, length = Number.POSITIVE_INFINITY, tail } = part;
  const range = between(attempt.output(), offset, offset + length);

  return tail === undefined ? range : last(range, tail);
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
