import type { Readable } from "node:stream";
import { maxMessageBytes } from "../protocol/messages.ts";
import { type Arrival, parseArrival, tooLong } from "./channel.ts";

/**
 * Returns a function that takes the next complete line, if one has arrived. It never reads ahead, so a
 * provider that floods its output is blocked by the pipe.
 */
export function createArrivalReader(stream: Readable): () => Arrival | undefined {
  let pieces: Buffer[] = [];
  let size = 0;
  let rest: Buffer | undefined;

  return () => {
    while (size <= maxMessageBytes) {
      const bytes: Buffer | null = rest ?? stream.read();
      if (!bytes) return undefined;

      const end = bytes.indexOf("\n");
      const piece = end < 0 ? bytes : bytes.subarray(0, end);
      rest = end < 0 ? undefined : bytes.subarray(end + 1);
      pieces.push(piece);
      size += piece.length;
      if (end < 0 || size > maxMessageBytes) continue;

      const line = Buffer.concat(pieces);
      pieces = [];
      size = 0;
      if (line.some((byte) => byte > 0x20)) return parseArrival(line);
    }

    pieces = [];

    return tooLong;
  };
}
