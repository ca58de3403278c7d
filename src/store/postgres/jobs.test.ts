import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { ask } from "../../../scripts/services/postgres.ts";
import { startRelay } from "../../../scripts/services/relay.ts";
import { jobsContract, openQueue } from "../../../test/support/jobs-contract.ts";
import { noPostgres, usePostgres } from "../../../test/support/postgres.ts";
import { openPostgresStore } from "./open.ts";

const postgres = usePostgres();
const root = mkdtempSync(join(tmpdir(), "proviso-jobs-"));
afterAll(() => rmSync(root, { recursive: true }));

const eventually = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 });

async function openAt(url: string) {
  const home = join(mkdtempSync(join(root, "p")), ".proviso");
  const env = { PROVISO_DATABASE_URL: url, PROVISO_LEASE_SECONDS: "5" };

  return { home, store: await openPostgresStore(home, env, { create: true }) };
}

async function queueAt(url: string) {
  const { store, home } = await openAt(url);
  const queue = await openQueue(store, home);
  onTestFinished(() => queue.close().then(() => store.close()));

  return queue;
}

describe.skipIf(noPostgres)("on PostgreSQL", () => {
  jobsContract(async () => openAt(await postgres.database()));

  test("jobs that format 1 queued run after the migration, once the lease that held them has run out", async () => {
    const url = await postgres.database();
    const jobs = JSON.stringify(["waiting", "held"].map((key) => ({ task: "t", key, payload: { key } })));
    await ask(
      url,
      readFileSync(
        join(import.meta.dirname, "../../../test/fixtures/stores/postgres-1/database.sql"),
        "utf8",
      ),
    );
    await ask(url, "SELECT proviso.enqueue($1)", [jobs]);
    await ask(
      url,
      `INSERT INTO proviso.leases VALUES ('old', 'runner', now() + INTERVAL '1 hour');
      UPDATE graphile_worker._private_jobs SET locked_by = 'old', locked_at = now() WHERE key = 'held'`,
    );

    const seen = [];
    (await queueAt(url)).take(async ({ key }) => void seen.push(key));
    await eventually(() => seen.length > 0);
    await sleep(1500);
    expect(seen).toEqual(["waiting"]);

    await ask(url, "UPDATE proviso.leases SET expires_at = now() WHERE id = 'old'");
    await eventually(() => seen.length > 1);
    expect(seen).toEqual(["waiting", "held"]);
  });

  test("a job lost on a cut connection is freed, while a running one stays its holder's until the lease ends", async () => {
    const url = await postgres.database();
    const relay = await startRelay(url);
    onTestFinished(() => relay.close());
    const [first, second] = [await queueAt(relay.url), await queueAt(url)];
    const seen = [];

    first.take(async ({ n }, { signal }) => {
      seen.push(`first ${n}`);
      if (n === "slow") await eventually(() => signal.aborted);
    });
    await second.enqueue({ n: "slow" });
    await eventually(() => seen.length === 1);

    // As if a fetch had locked it and the answer had been lost.
    await ask(
      url,
      `SELECT proviso.enqueue('[{"task": "t", "key": "lost", "payload": {"n": "lost"}}]');
      UPDATE graphile_worker._private_jobs SET locked_by = (SELECT id FROM proviso.queue_pools), locked_at = now()
      WHERE key = 'lost'`,
    );
    relay.cut();
    await eventually(() => seen.length === 2);

    second.take(async ({ n }) => void seen.push(`second ${n}`));
    await sleep(1500);
    expect(seen).toEqual(["first slow", "first lost"]);

    relay.setDown(true);
    await eventually(() => seen.length === 3);
    expect(seen.at(-1)).toBe("second slow");
  });
});
