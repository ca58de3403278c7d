import { cpus } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { findProgram } from "../../scripts/services/programs.ts";
import { cases } from "./cases.ts";
import { crash } from "./crash.ts";
import { install } from "./install.ts";
import manifest from "./package.json" with { type: "json" };
import { isMissed, lineOf, type Result } from "./result.ts";
import { size } from "./size.ts";
import { postgres, sqlite } from "./steps.ts";

const comparisons: Record<string, () => Result[] | Promise<Result[]>> = {
  cases,
  sqlite,
  postgres,
  size,
  crash,
};

const names = Object.keys(comparisons);
const picked = process.argv.slice(2);

const unknown = picked.find((name) => !names.includes(name));
if (unknown !== undefined) {
  console.error(`There is no comparison "${unknown}". Pick from: ${names.join(", ")}.`);
  process.exit(2);
}

const missing = ["unshare", "strace"].find((program) => !findProgram(program));
if (missing !== undefined) {
  console.error(`The comparisons need Linux and its ${missing}, which is not on PATH. Install it.`);
  process.exit(2);
}

install();

console.log(`Node ${process.version} on ${cpus().length} x ${cpus()[0]?.model}`);
for (const [name, version] of Object.entries(manifest.dependencies)) console.log(`${name} ${version}`);

for (const [name, compare] of Object.entries(comparisons)) {
  if (picked.length > 0 && !picked.includes(name)) continue;
  console.log(`\n== ${name}`);

  for (const result of await compare()) {
    console.log(lineOf(result));
    if (isMissed(result)) process.exitCode = 1;
  }

  // The comparisons block, so a signal is heard only here.
  await nextTurn();
}
