import { parseExact } from "../core/exact-json.ts";
import { isNumber, toDouble } from "../core/exact-number.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import type { Turn } from "./adapter.ts";

export interface EventReader {
  push(bytes: Uint8Array): Promise<void>;
  /** Reads a last line that had no line end. */
  end(): Promise<void>;
  /** Whether a line was too long to read. What came before it may then not be the last word. */
  lost(): boolean;
}

export const longestLine = 32 * 1024 * 1024;

export const lostLine = "it printed a line of more than 32 MiB, which was not read";

/** Reads JSON Lines into the transcript. `read` gives an event's progress. */
export function eventReader(turn: Turn, read: (event: JsonObject) => readonly string[]): EventReader {
  return lineReader(turn, async (event) => {
    turn.note(event);
    for (const text of read(event)) if (text !== "") await turn.say(`${text}\n`);
  });
}

/** Passes on each line that is a JSON object, and shows any other. */
export function lineReader(turn: Turn, read: (event: JsonObject) => void | Promise<void>): EventReader {
  let pieces: Uint8Array[] = [];
  let size = 0;
  let lost = false;

  function add(piece: Uint8Array): void {
    size += piece.length;
    if (size <= longestLine) pieces.push(piece);
    else lost = true;
  }

  async function end(): Promise<void> {
    const line = size <= longestLine ? new TextDecoder().decode(Buffer.concat(pieces)).trim() : "";
    pieces = [];
    size = 0;

    const event = eventIn(line);
    if (isObject(event)) await read(event);
    else if (line !== "") await turn.say(`${line}\n`);
  }

  async function push(bytes: Uint8Array): Promise<void> {
    let from = 0;

    for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, from)) {
      add(bytes.subarray(from, at));
      await end();
      from = at + 1;
    }
    add(bytes.subarray(from));
  }

  return { push, end, lost: () => lost };
}

/** A repeated key is let through: the line is the program's own message, and its sender may wait for an answer. */
function eventIn(line: string): Json | undefined {
  try {
    return parseExact(line);
  } catch {
    return undefined;
  }
}

// Programs add and change members between releases, so each is read for what it is, or else as absent.

export function membersOf(value: unknown): JsonObject {
  return isObject(value) ? (value as JsonObject) : {};
}

/** `NaN` is no count, and spoils any sum that it goes into. */
export function numberOf(value: unknown): number {
  return isNumber(value) ? toDouble(value) : Number.NaN;
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
