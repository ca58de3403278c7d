import { availableParallelism } from "node:os";
import { Places } from "../../core/places.ts";
import type { Got } from "../../core/result.ts";
import { mebibyte } from "../limits.ts";
import { Reader, type Request, stopped } from "./reader.ts";

export const allowance = { timeMs: 30_000, memoryBytes: 1024 * mebibyte };
const idleMs = 30_000;

const idle = new Map<Reader, NodeJS.Timeout>();
const places = new Places(Math.min(4, availableParallelism()));

/** The extraction as JSON text, from one of the few readers that the whole program shares. */
export async function readApart(request: Request, signal?: AbortSignal): Promise<Got<string>> {
  if (!(await places.take(signal))) return stopped;

  try {
    if (signal?.aborted) return stopped;

    const reader = takeReader();
    const result = await reader.read(request, signal);
    if (reader.isAlive) idle.set(reader, setTimeout(retire, idleMs, reader).unref());

    return result;
  } finally {
    places.leave();
  }
}

function takeReader(): Reader {
  for (const [reader, timer] of idle) {
    clearTimeout(timer);
    idle.delete(reader);
    if (reader.isAlive) return reader;
  }

  return new Reader(allowance);
}

function retire(reader: Reader): void {
  idle.delete(reader);
  reader.end();
}
