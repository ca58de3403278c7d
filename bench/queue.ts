import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { postgresPrograms, startPostgres } from "../scripts/services/postgres.ts";
import { buildQueueOptions } from "../src/store/postgres/queue-pool.ts";
import type { Benchmark } from "./measure.ts";
import { dist, env, scratch } from "./scratch.ts";
import { addressOf, executionsAt } from "./server.ts";

const cli = join(dist, "cli.js");
const jobs = "graphile_worker._private_jobs";

/** graphile-worker alone, with a worker's settings and as many connections. */
const bareWorker = `
  import { Logger, runTaskList } from "graphile-worker";
  import pg from "pg";

  const pool = new pg.Pool({ connectionString: process.env.PROVISO_DATABASE_URL, max: 4 });
  runTaskList({ ...JSON.parse(process.argv[1]), logger: new Logger(() => () => {}) }, { empty() {} }, pool);
  console.log("working");
`;

const emptyJobs = `SELECT enqueue(json_agg(json_build_object('task', 'empty', 'payload', '{}'::JSON)))
  FROM generate_series(1, $1)`;

/** Copies of the one that the server accepted, so that the backlog is there before a worker can touch it. */
const verifications = `
  WITH copies AS (
    INSERT INTO executions (tenant, id, status, verifier_uid, card_uid, created_at, due_at, work)
    SELECT tenant, left(id, 24) || lpad(nextval('serials')::TEXT, 12, '0'), 'pending', verifier_uid, card_uid,
      created_at, created_at, work
    FROM executions, generate_series(1, $1) WHERE id = $2::JSONB ->> 'id' RETURNING id)
  SELECT enqueue(json_agg(json_build_object(
    'task', 'execution', 'payload', $2::JSONB || jsonb_build_object('id', id)))) FROM copies`;

export interface Load {
  readonly count: number;
  readonly rounds: number;
  readonly workers: number;
  readonly concurrency: number;
}

export const queue: Benchmark = async () => {
  if (!postgresPrograms) {
    console.log("The queue's benchmark is skipped: PostgreSQL is not installed.");
    return [];
  }

  const count = 10_000;
  const times = await drainTimes({ count, rounds: 3, workers: 1, concurrency: 10 });

  return [{ what: `worker, ${count} verifications`, baseline: "as many empty jobs", limit: 2, ...times }];
};

/** How long a backlog takes to go, of verifications and of empty jobs in turn. */
export async function drainTimes(load: Load): Promise<{ ms: number; baselineMs: number }> {
  const postgres = await startPostgres();
  const client = new pg.Client({ connectionString: postgres.url, options: "-c search_path=proviso" });
  const options = { cwd: scratch(), env: { ...env, PROVISO_DATABASE_URL: postgres.url } };
  const children: ChildProcess[] = [];

  const start = (args: string[], cwd = options.cwd): ChildProcess => {
    children.push(spawn(process.execPath, args, { ...options, cwd, stdio: ["ignore", "pipe", "ignore"] }));
    return children.at(-1) as ChildProcess;
  };

  try {
    const token = execFileSync(process.execPath, [cli, "token", "create"], { ...options, stdio: "pipe" });
    await acceptOne(await addressOf(start([cli, "serve", "--json", "--port", "0"])), `${token}`.trim());
    await client.connect();

    const model: string = (await client.query(`SELECT payload::TEXT FROM ${jobs}`)).rows[0].payload;
    const settings = JSON.stringify(buildQueueOptions(load));

    const workers = Array.from({ length: load.workers }, () => [
      start([cli, "worker", "--concurrency", `${load.concurrency}`]),
      start(["--input-type=module", "-e", bareWorker, settings], import.meta.dirname),
    ]);
    await Promise.all(workers.flat().map(({ stdout }) => stdout && once(stdout, "data")));

    // Without this, the backlog of a worker that crashed would be waited for for ever.
    const crash = Promise.race(workers.flat().map((worker) => once(worker, "exit"))).then(([code]) => {
      throw new Error(`A worker exited with ${code}, so the queue was not measured.`);
    });

    return await Promise.race([measure(client, model, load), crash]);
  } finally {
    for (const child of children) child.kill("SIGKILL");
    await client.end();
    await postgres.remove();
  }
}

async function acceptOne(address: string, token: string): Promise<void> {
  const { url, body } = await executionsAt(address, token);
  const headers = { authorization: `Bearer ${token}` };
  const reply = await fetch(url.replace(/execute$/, "enqueue"), { method: "POST", headers, body });

  if (!reply.ok) throw new Error(await reply.text());
}

async function measure(
  client: pg.Client,
  model: string,
  { count, rounds }: Load,
): Promise<{ ms: number; baselineMs: number }> {
  const [ours, theirs]: [number[], number[]] = [[], []];
  await client.query("CREATE SEQUENCE serials");

  for (let round = 0; round <= rounds; round++) {
    ours.push(await drain(client, verifications, [count, model]));
    theirs.push(await drain(client, emptyJobs, [count]));
  }

  // Failing is often fast.
  const { rowCount } = await client.query(`SELECT FROM executions WHERE result LIKE '%"verdict":"passed"%'`);
  if (rowCount !== (rounds + 1) * count + 1) throw new Error(`Only ${rowCount} verifications passed.`);

  const median = (times: number[]): number => times.slice(1).sort((a, b) => a - b)[rounds >> 1] ?? Number.NaN;
  return { ms: median(ours), baselineMs: median(theirs) };
}

async function drain(client: pg.Client, fill: string, values: unknown[]): Promise<number> {
  // Each round begins with no dead rows, and with statistics that know of the backlog.
  await client.query(`VACUUM ${jobs}`);
  await client.query("BEGIN");
  await client.query(fill, values);
  await client.query(`ANALYZE ${jobs}; COMMIT`);

  const started = performance.now();
  while ((await client.query(`SELECT max(id) FROM ${jobs}`)).rows[0].max !== null) await sleep(20);

  return performance.now() - started;
}
