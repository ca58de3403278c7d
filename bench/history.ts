import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { ask, createDatabase, postgresPrograms, startPostgres } from "../scripts/services/postgres.ts";
import { openStore } from "../src/store/open.ts";
import type { Append, Store } from "../src/store/store.ts";
import { type Comparison, medians } from "./measure.ts";
import { dist, execute, scratch, workflow } from "./scratch.ts";

const runs = 10_000;
const eventsInRun = 100;
const reads = 300;

/** "No slower", with room for what two timings of the same work differ by. */
const limit = 1.15;

/** In one process, since the start of a command would hide any growth. */
const readOneRun = `
  const { open } = await import(process.argv[1]);
  const project = await open({ dir: "." });
  const read = () => project.status({ run: process.argv[2] });
  await read();

  const started = performance.now();
  for (let n = 0; n < ${reads}; n++) await read();
  console.log(performance.now() - started);
  await project.close();`;

export async function history(): Promise<Comparison[]> {
  const embedded = await compare("SQLite", async () => undefined);
  if (!postgresPrograms) {
    console.warn("PostgreSQL is not installed, so its reads are not measured.");
    return [embedded];
  }

  const server = await startPostgres();

  return [embedded, await compare("PostgreSQL", () => createDatabase(server.url)).finally(server.remove)];
}

async function compare(name: string, database: () => Promise<string | undefined>): Promise<Comparison> {
  const { alone, among } = medians(5, {
    alone: await readerOf(await database(), 0),
    among: await readerOf(await database(), runs),
  });

  return {
    what: `${reads} reads among 1M events, ${name}`,
    ms: among,
    baseline: "the run alone",
    baselineMs: alone,
    limit,
  };
}

async function readerOf(url: string | undefined, others: number): Promise<() => number> {
  const steps = Array.from({ length: 10 }, (_, n) => ({ id: `step${n}`, files_exist: ["a.txt"] }));
  const dir = scratch({ "a.txt": "a\n", ...workflow(steps) });
  const node = ["env", `PROVISO_DATABASE_URL=${url ?? ""}`, process.execPath];
  const { run } = JSON.parse(execute(dir, [...node, join(dist, "cli.cjs"), "run", "--json"]).stdout);

  const store = (await openStore(
    join(dir, ".proviso"),
    { PROVISO_DATABASE_URL: url },
    { create: true },
  )) as Store;
  await fill(store, run, others).finally(() => store.close());
  if (url) await ask(url, "VACUUM ANALYZE");

  return () =>
    Number(
      execute(dir, [...node, "--input-type=module", "-e", readOneRun, join(dist, "index.js"), run]).stdout,
    );
}

/** Other runs, whose rows are as long as the real one's and are never read. */
async function fill(store: Store, run: string, count: number): Promise<void> {
  const { rows: real } = await store.read(run);
  const [entry] = await store.runs();
  const rows = Array.from({ length: eventsInRun }, (_, n) => ({
    ...(real[n % real.length] ?? { hash: "", body: "" }),
    seq: n + 1,
  }));
  const other = (): Append => ({ journal: randomBytes(6).toString("hex"), after: 0, rows, entry });

  for (let made = 0; made < count; made += 50)
    await store.commit({ appends: Array.from({ length: 50 }, other) });
}
