import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { limits, outOfMemory } from "../limits.ts";

/** Ends this process in a way that the code cannot catch. Standard output carries the reason. */
export function die(reason: string): void {
  writeSync(1, reason);
  process.kill(process.pid, "SIGKILL");
}

const watch = `
  const { parent, bytes, reason } = require("node:worker_threads").workerData;

  function isOrphan() {
    if (process.platform !== "win32") return process.ppid !== parent;
    try { return !process.kill(parent, 0); } catch { return true; }
  }

  setInterval(() => {
    if (!isOrphan() && process.memoryUsage.rss() <= bytes) return;
    try { require("node:fs").writeSync(1, reason); } finally { process.kill(process.pid, "SIGKILL"); }
  }, 25);
`;

/** Running code blocks this thread, so another one ends the process if it swells or its parent is gone. */
export function startWatchdog(parent: number): void {
  const workerData = { parent, bytes: limits.processBytes, reason: outOfMemory };

  new Worker(watch, { eval: true, execArgv: [], workerData }).unref();
}
