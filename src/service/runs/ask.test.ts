import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { ask as sql } from "../../../scripts/services/postgres.ts";
import { startRelay } from "../../../scripts/services/relay.ts";
import { noPostgres, usePostgres } from "../../../test/support/postgres.ts";
import { appendOf } from "../../../test/support/store-contract.ts";
import { openPostgresStore } from "../../store/postgres/open.ts";
import { ask, asksFor } from "./ask.ts";

const postgres = usePostgres();
const root = mkdtempSync(join(tmpdir(), "proviso-asks-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));
afterEach(() => vi.useRealTimers());

const question = { who: { tenant: "default", actor: "human:ada" }, run: "a", matter: "decide", given: {} };

/** An ask that its holder is about to take. `take` answers it with `before` and then one commit. */
async function asked() {
  const url = await postgres.database();
  const relay = await startRelay(url);
  const env = { PROVISO_DATABASE_URL: relay.url, PROVISO_LEASE_SECONDS: "600" };
  const store = await openPostgresStore(join(mkdtempSync(join(root, "p")), ".proviso"), env, {
    create: true,
  });
  onTestFinished(() => store.close().then(relay.close));

  const { shared } = store;
  const lease = await shared.lease();
  const entry = { workflow: "w", plan: "p", status: "waiting", runner: shared.runner() };
  await store.commit({ appends: [{ ...appendOf("a", 0, 1), entry }] });
  await shared.runners.setRole(lease, "worker");

  const ws = { dir: root, store: async () => store };
  const service = { ws, log: { error: () => {} }, track: (work) => work.catch(() => {}) };
  const outcome = ask(service, shared, shared.runner(), question);
  const { id } = await vi.waitUntil(async () => (await sql(url, "SELECT id FROM proviso.asks"))[0], 30_000);

  const take = (before = async () => {}) =>
    asksFor(shared, async (acting) => {
      await before();
      return (await acting.ws.store()).commit({ appends: [appendOf("a", 1, 1)] });
    }).run(service, { id }, { lease });

  return { url, relay, shared, outcome, take, count: async () => (await store.head("a")).count };
}

describe.skipIf(noPostgres)("an ask that was taken", () => {
  test("records once, though the answer to its commit is lost", async () => {
    const { relay, outcome, take, count } = await asked();
    await take(async () => relay.loseAnswerTo("COMMIT"));

    expect([await outcome, await count()]).toEqual([{ view: true }, 2]);
  });

  test("records nothing once its asker has given up, though its commit was under way", async () => {
    const { url, shared, outcome, take, count } = await asked();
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
    const { url, outcome, take, count } = await asked();
    const refused = expect(outcome).rejects.toMatchObject({ code: "RUNNER_UNAVAILABLE" });
    await take(() => sql(url, "UPDATE proviso.asks SET take_by = clock_timestamp()"));

    await refused;
    expect(await count()).toBe(1);
  });

  test("may have been acted on if its asker cannot read the reply", async () => {
    const { url, outcome } = await asked();
    await sql(url, "ALTER TABLE proviso.asks DROP COLUMN reply");

    expect(await outcome).toBe("unanswered");
  });
});
