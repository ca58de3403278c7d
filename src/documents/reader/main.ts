// The program of a reader: a process that parses documents, one at a time, for the one that started it.
import { Worker } from "node:worker_threads";
import { parse } from "../parse.ts";
import type { Reply, Request } from "./reader.ts";

// A parser may never yield, so another thread ends the process once it is too large or an orphan.
const watchdog = `
  const { maxBytes, parent } = require("node:worker_threads").workerData;
  setInterval(() => {
    if (process.memoryUsage.rss() > maxBytes || process.ppid !== parent) process.kill(process.pid, "SIGKILL");
  }, 25);
`;

const workerData = { maxBytes: Number(process.argv[2]), parent: process.ppid };
new Worker(watchdog, { eval: true, execArgv: [], workerData }).unref();

process.on("disconnect", () => process.exit());

process.on("message", async ({ format, bytes }: Request) => {
  const got = await parse(format, bytes);
  const result = "fault" in got ? got : { value: JSON.stringify(got.value) };

  process.send?.({ result, residentBytes: process.memoryUsage.rss() } satisfies Reply);
});
