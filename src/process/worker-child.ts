// The child's side of a worker process. `worker-process.ts` starts it, with the parent's pid as its last argument.
import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";

export interface WorkerMessage<Reply> {
  readonly reply: Reply;
  /** Whether the process must get no further request, as when this one left it too large. */
  readonly isSpent: boolean;
}

/** Answers each of the parent's requests, after a first, empty message that says it is ready. */
export function serveRequests<Request, Reply>(
  answer: (request: Request) => WorkerMessage<Reply> | Promise<WorkerMessage<Reply>>,
): void {
  process.on("message", async (request: Request) => process.send?.(await answer(request)));
  process.send?.({});
}

/** Ends this process in a way that no code can catch. Standard output carries the reason to the parent. */
export function die(reason: string): void {
  writeSync(1, reason);
  process.kill(process.pid, "SIGKILL");
}

const watchdog = `
  const { parent, maxBytes, reason } = require("node:worker_threads").workerData;

  function isOrphan() {
    if (process.platform !== "win32") return process.ppid !== parent;
    try { return !process.kill(parent, 0); } catch { return true; }
  }

  setInterval(() => {
    if (!isOrphan() && process.memoryUsage.rss() <= maxBytes) return;
    try { require("node:fs").writeSync(1, reason); } finally { process.kill(process.pid, "SIGKILL"); }
  }, 25);
`;

/** A request may block the main thread, so another thread ends the process if it is too large or an orphan. */
export function startWatchdog(maxBytes: number, reason = ""): void {
  const workerData = { parent: Number(process.argv.at(-1)), maxBytes, reason };

  new Worker(watchdog, { eval: true, execArgv: [], workerData }).unref();
}
