import type { Content } from "../../../store/store.ts";
import type { Workspace } from "../../workspace.ts";
import { openAttemptLog } from "./log.ts";

/** A range in bytes. `tail` keeps only the end of what `offset` and `length` select. */
export interface ByteRange {
  readonly offset?: number;
  readonly length?: number;
  readonly tail?: number;
}

type Chunks = AsyncIterable<Uint8Array>;

/** Streams one attempt's log, or a range of it. */
export async function readLogRange(
  ws: Workspace,
  run: string,
  id: string,
  range: ByteRange,
): Promise<Chunks> {
  return readRange(await openAttemptLog(ws, run, id), range);
}

export async function readRange(
  content: Content,
  { offset = 0, length = Infinity, tail }: ByteRange,
): Promise<Chunks> {
  if (!content.seek) {
    const range = sliceChunks(content, offset, offset + length);

    return tail === undefined ? range : takeLastBytes(range, tail);
  }

  const end = Math.min(offset + length, await content.seek.size());
  const start = Math.min(Math.max(offset, end - (tail ?? end)), end);

  return sliceChunks(content.seek.from(start), 0, end - start);
}

async function* sliceChunks(chunks: Chunks, start: number, end: number): Chunks {
  let at = 0;

  for await (const chunk of chunks) {
    if (at + chunk.length > start) yield chunk.subarray(Math.max(start - at, 0), end - at);

    at += chunk.length;
    if (at >= end) return;
  }
}

async function* takeLastBytes(chunks: Chunks, size: number): Chunks {
  const kept: Uint8Array[] = [];
  let held = 0;

  for await (const chunk of chunks) {
    kept.push(chunk);
    held += chunk.length;
    while (held - (kept[0]?.length ?? 0) >= size) held -= kept.shift()?.length ?? 0;
  }

  yield Buffer.concat(kept).subarray(-size);
}
