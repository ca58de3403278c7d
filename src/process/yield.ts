import { setImmediate } from "node:timers/promises";

const intervalMs = 20;

let yieldedAt = performance.now();

/**
 * Yields to the event loop at most every 20 ms, so that signals, timers and requests get through during a long
 * scan. Scans use synchronous file calls, which are several times faster than the asynchronous ones.
 */
export async function yieldIfDue(): Promise<void> {
  if (performance.now() - yieldedAt <= intervalMs) return;

  await setImmediate();
  yieldedAt = performance.now();
}
