import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, medians } from "./measure.ts";
import { dist, execute, proviso, scratch } from "./scratch.ts";

const events = 100_000;

// An item leaves three events. Items side by side share their commits, so the run takes only seconds.
const longRun = `
  const { open } = await import(process.argv[1]);
  const project = await open({ dir: ".", handlers: { echo: async (item) => item } });
  const steps = [{ id: "items", call: "echo", each: { in: "items.json", concurrency: 32 } }];
  const { status } = await project.run({ name: "bench", steps });

  await project.close();
  if (status !== "succeeded") throw new Error(status);`;

const readAndHash = `
  const { createHash } = require("node:crypto");
  createHash("sha256").update(require("node:fs").readFileSync("events.jsonl")).digest();`;

// What any audit of a chain of JSON events must do, with no store to read and nothing checked.
const hashAndParseEach = `
  const { hash } = require("node:crypto");
  for (const line of require("node:fs").readFileSync("events.jsonl", "latin1").trim().split("\\n")) {
    hash("sha256", line, "hex");
    JSON.parse(line);
  }`;

/** The baseline is the least that there is to do: one read and one hash over the run's export. */
export function audit(): Comparison[] {
  const items = Array.from({ length: Math.ceil(events / 3) }, (_, n) => n);
  const dir = scratch({ "items.json": JSON.stringify(items) });
  execute(dir, [process.execPath, "--input-type=module", "-e", longRun, join(dist, "index.js")]);
  writeFileSync(
    join(dir, "events.jsonl"),
    execute(dir, [process.execPath, join(dist, "cli.cjs"), "export"]).stdout,
  );

  const { ms, bare, floor } = medians(5, {
    ms: () => proviso(dir, ["audit"]),
    bare: () => execute(dir, [process.execPath, "-e", readAndHash]).ms,
    floor: () => execute(dir, [process.execPath, "-e", hashAndParseEach]).ms,
  });

  return [
    { what: `audit, ${events} events`, ms, baseline: "reading and hashing them", baselineMs: bare },
    { what: "only hashing and parsing each", ms: floor, baseline: "the same", baselineMs: bare },
  ];
}
