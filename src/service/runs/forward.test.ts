import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { ask as sql } from "../../../scripts/services/postgres.ts";
import { startRelay } from "../../../scripts/services/relay.ts";
import { noPostgres, usePostgres } from "../../../test/support/postgres.ts";
import { appendOf } from "../../../test/support/store-contract.ts";
import { openStore } from "../../store/open.ts";
import { createForwardedRequestHandler, forwardRequest } from "./forward.ts";

const postgres = usePostgres();
const root = mkdtempSync(join(tmpdir(), "proviso-forward-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));
afterEach(() => vi.useRealTimers());

const request = { who: { tenant: "default", actor: "human:ada" }, run: "a", operation: "decide", given: {} };

/** A forwarded request that its runner is about to take. `take` answers it with `before` and then one commit. */
async function forward() {
  const url = await postgres.database();
  const relay = await startRelay(url);
  const env = { PROVISO_DATABASE_URL: relay.url, PROVISO_LEASE_SECONDS: "600" };
  const store = await openStore(join(mkdtempSync(join(root, "p")), ".proviso"), env, {
    create: true,
  });
  onTestFinished(() => store.close().then(relay.close));

  const { shared } = store;
  const lease = await shared.lease();
  const entry = { workflow: "w", plan: "p", status: "waiting", runner: shared.runner() };
  await store.commit({ appends: [{ ...appendOf("a", 0, 1), entry }] });
  await shared.runners.setRole(lease, "worker");

  const ws = { dir: root, store: async () => store, isShared: () => true, runner: () => shared.runner() };
  const service = { ws, log: { error: () => {} }, track: (work) => work.catch(() => {}) };
  const outcome = forwardRequest(service, shared, shared.runner(), request);
  const { id } = await vi.waitUntil(async () => (await sql(url, "SELECT id FROM proviso.asks"))[0], 30_000);

  const take = (before = async () => {}) =>
    createForwardedRequestHandler(shared, async (taken) => {
      await before();
      return (await taken.ws.store()).commit({ appends: [appendOf("a", 1, 1)] });
    }).run(service, { id }, { lease });

  return { url, relay, shared, outcome, take, count: async () => (await store.head("a")).count };
}

describe.skipIf(noPostgres)("a forwarded request that was taken", () => {
  test("records once, though the answer to its commit is lost", async () => {
    const { relay, outcome, take, count } = await forward();
    await take(async () => relay.loseAnswerTo("COMMIT"));

    expect([await outcome, await count()]).toEqual([{ view: true }, 2]);
  });

  test("records nothing once its sender has given up, though its commit was under way", async () => {
    const { url, shared, outcome, take, count } = await forward();
    const blocked = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
    let taking: Promise<void> | undefined;

    await shared.database.transaction(async (session) => {
      await session.query("SELECT pg_advisory_xact_lock(hashtextextended('proviso journal a', 0))");
      taking = take();
      await vi.waitUntil(async () => (await sql(url, blocked)).length > 0, 30_000);

      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() });
      const hurry = setInterval(() => vi.setSystemTime(Date.now() + 5000), 20);
      expect(await outcome.finally(() => clearInterval(hurry))).toBe("unanswered");
    });
    await taking;

    expect(await count()).toBe(1);
  });

  test("records nothing past its time on the database's clock", async () => {
    const { url, outcome, take, count } = await forward();
    const refused = expect(outcome).rejects.toMatchObject({ code: "RUNNER_UNAVAILABLE" });
    await take(() => sql(url, "UPDATE proviso.asks SET take_by = clock_timestamp()"));

    await refused;
    expect(await count()).toBe(1);
  });

  test("may have been acted on if its sender cannot read the reply", async () => {
    const { url, outcome } = await forward();
    await sql(url, "ALTER TABLE proviso.asks DROP COLUMN reply");

    expect(await outcome).toBe("unanswered");
  });
});
