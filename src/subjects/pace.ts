// Synchronous file calls are several times faster than the thread pool's, so scans use them and
// pause now and then to let signals, timers and requests through.
const sliceMs = 20;

let lastPause = Date.now();

export function isPauseDue(): boolean {
  return Math.abs(Date.now() - lastPause) > sliceMs;
}

export async function pause(): Promise<void> {
  await new Promise((resume) => setImmediate(resume));
  lastPause = Date.now();
}
