import { setImmediate } from "node:timers/promises";

const intervalMs = 100;

let yieldedAt = performance.now();

/** Yields to the event loop at most every 100 ms, so that Ctrl-C and timers work during CPU-bound steps. */
export async function yieldIfDue(): Promise<void> {
  if (performance.now() - yieldedAt <= intervalMs) return;

  await setImmediate();
  yieldedAt = performance.now();
}
