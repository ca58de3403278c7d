import { setImmediate as turnOfEventLoop } from "node:timers/promises";

const longestBreathMs = 100;

let breathedAt = Date.now();

/** Work that never waits for I/O must still let signals and timers in. `undefined` unless that is due. */
export function breath(): Promise<void> | undefined {
  if (Date.now() - breathedAt <= longestBreathMs) return undefined;

  return turnOfEventLoop().then(() => {
    breathedAt = Date.now();
  });
}
