import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { errorMessage } from "../../src/core/error.ts";
import { buildCommand, withoutFences } from "./build.ts";
import { chaos } from "./chaos.ts";
import type { Cleanup } from "./cluster.ts";
import { faultKinds } from "./faults.ts";
import { reportOf } from "./report.ts";
import { full, short } from "./scale.ts";

const flags = new Command("npm run chaos --")
  .option("--seed <text>", "deal the same work and faults again", `${randomInt(1e6)}`)
  .option("--short", "a few hundred verifications, and every kind of fault at least once")
  .option("--without-fencing", "build a copy with no fences, which must fail")
  .option("--only <text>", "deal only the faults whose names hold this", "")
  .option(
    "--lease <seconds>",
    "a longer lease, for a machine so busy that processes lose theirs unaided",
    Number,
  )
  .parse()
  .opts<{ seed: string; short?: true; withoutFencing?: true; only: string; lease?: number }>();

const cleanup: Cleanup = [];
const scratch = mkdtempSync(join(tmpdir(), "proviso-chaos-"));

async function main(): Promise<boolean> {
  const usual = flags.short ? short : full;
  const scale = { ...usual, leaseSeconds: flags.lease ?? usual.leaseSeconds };
  const kinds = faultKinds.filter((kind) => kind.includes(flags.only));
  if (kinds.length === 0)
    throw new Error(`No fault's name holds "${flags.only}". They are: ${faultKinds.join(", ")}.`);

  console.log(
    `Seed ${flags.seed}: 2 servers and 4 workers on 2 runners${flags.withoutFencing ? ", without fencing" : ""}.`,
  );
  const { cli, remove } = await buildCommand(flags.withoutFencing ? withoutFences : []);
  cleanup.push(remove);

  const record = await chaos({ cli, scratch, seed: flags.seed, scale, kinds }, cleanup);
  writeFileSync(join(scratch, "record.json"), JSON.stringify(record));

  const { passed, lines } = reportOf(record, scale);
  console.log(`${lines.join("\n")} It took ${Math.round(process.uptime())} s.`);

  return passed;
}

const interrupted = new Promise<never>((_, reject) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => reject(new Error("Interrupted.")));
});

const passed = await Promise.race([main(), interrupted]).catch((error) => console.error(errorMessage(error)));
for (const undo of cleanup.reverse()) await undo();

if (passed) rmSync(scratch, { recursive: true, force: true });
else console.log(`The logs, the ledger and the record are in ${scratch}`);

process.exit(passed ? 0 : 1);
