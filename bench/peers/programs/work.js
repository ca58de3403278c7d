import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";

/** `time` runs empty steps. `crash` dies inside the middle step's side effect, and `resume` carries on from there. */
export const [mode, , url] = process.argv.slice(2);
export const count = Number(process.argv[3]);

/** Timed runs share a store, so each needs a name of its own. */
export const runId = mode === "time" ? randomUUID() : "crashed";

let calls = 0;

/** The body of step `n`, the same for every tool. */
export async function step(n) {
  calls += 1;
  if (mode !== "time") appendFileSync("effects", `${n}\n`);
  if (mode === "crash" && n === count >> 1) process.kill(process.pid, "SIGKILL");

  return n + 1;
}

/** Times `run`, which resolves to the workflow's status. */
export async function report(run) {
  const started = performance.now();
  const status = await run();

  console.log(JSON.stringify({ ms: performance.now() - started, status, calls }));
}
