// The log of a server or a worker.
import type { Writable } from "node:stream";
import { pino } from "pino";
import type { JsonObject } from "../core/json.ts";
import type { Log } from "../service/service.ts";

const maxBacklogBytes = 1 << 20;
const requestLinesPerSecond = 100;

/** JSON Lines. If nobody reads them, lines are dropped rather than piled up in memory. */
export function openLog(stream: Writable): Log {
  return pino(
    { base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    { write: (line) => void (stream.writableLength < maxBacklogBytes && stream.write(line)) },
  );
}

/** A flood must not fill the disk. The next line says how many were left out, and the metrics count all. */
export function createRequestLog(log: Log): (facts: JsonObject) => void {
  let second = 0;
  let lines = 0;
  let omitted = 0;

  return (facts) => {
    const now = Math.floor(performance.now() / 1000);
    if (now !== second) [second, lines] = [now, 0];
    if (++lines > requestLinesPerSecond) return void omitted++;

    log.info(omitted > 0 ? { ...facts, omitted } : facts, "request");
    omitted = 0;
  };
}
