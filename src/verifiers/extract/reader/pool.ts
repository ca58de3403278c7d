import { availableParallelism } from "node:os";
import type { Got } from "../../evidence.ts";
import { mebibyte } from "../limits.ts";
import { Reader, type Request, stopped } from "./reader.ts";

export const allowance = { timeMs: 30_000, memoryBytes: 1024 * mebibyte };
const idleMs = 30_000;

const idle = new Map<Reader, NodeJS.Timeout>();
const waiting = new Set<() => void>();
let freeTurns = Math.min(4, availableParallelism());

/** The extraction as JSON text, from one of the few readers that the whole program shares. */
export async function readApart(request: Request, signal?: AbortSignal): Promise<Got<string>> {
  if (!(await takeTurn(signal))) return stopped;

  try {
    if (signal?.aborted) return stopped;

    const reader = takeReader();
    const result = await reader.read(request, signal);
    if (reader.isAlive) idle.set(reader, setTimeout(retire, idleMs, reader).unref());

    return result;
  } finally {
    passTurn();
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

async function takeTurn(signal: AbortSignal | undefined): Promise<boolean> {
  if (signal?.aborted) return false;
  if (freeTurns > 0) {
    freeTurns--;

    return true;
  }

  return new Promise((resolve) => {
    const leave = () => {
      waiting.delete(leave);
      signal?.removeEventListener("abort", giveUp);
      resolve(true);
    };
    const giveUp = () => {
      waiting.delete(leave);
      resolve(false);
    };

    waiting.add(leave);
    signal?.addEventListener("abort", giveUp, { once: true });
  });
}

function passTurn(): void {
  const [next] = waiting;

  if (next) next();
  else freeTurns++;
}
