// A thread's entry. A file that it cannot hash is left to the look, which reports the fault.
import { parentPort, workerData } from "node:worker_threads";
import { hashFile } from "./hash-file.ts";
import type { HashedBatch } from "./hashes-ahead.ts";

const batchMs = 10;

const paths: readonly string[] = workerData;
const batch: HashedBatch[number][] = [];
let sentAt = Date.now();

for (const path of paths) {
  const hashed = await hashFile(path);
  if (!("reason" in hashed)) batch.push([path, hashed]);

  if (Math.abs(Date.now() - sentAt) > batchMs || path === paths.at(-1)) {
    parentPort?.postMessage(batch.splice(0));
    sentAt = Date.now();
  }
}
