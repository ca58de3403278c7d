import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ask } from "../../../scripts/services/postgres.ts";
import { startRelay } from "../../../scripts/services/relay.ts";
import { noPostgres, usePostgres } from "../../../test/support/postgres.ts";
import { tablesContract } from "../../../test/support/tables-contract.ts";
import { claimRunKey } from "../service/idempotency-keys.ts";
import { executionJob, fence } from "../service/jobs.ts";
import { insertSamples } from "../service/samples.ts";
import { openPostgresStore } from "./open.ts";
import { parsePostgresSettings } from "./settings.ts";
import { openPostgresTables } from "./tables.ts";

const postgres = usePostgres();
let migrated: string | undefined;

/** One database for the file, emptied for each test. */
async function fresh() {
  const home = mkdtempSync(join(tmpdir(), "proviso-tables-"));
  migrated ??= await postgres.database();

  const url = migrated;
  const store = await openPostgresStore(home, { PROVISO_DATABASE_URL: url }, { create: true });
  onTestFinished(() => store.close().then(() => rmSync(home, { recursive: true })));

  for (const table of ["group_states", "run_keys", "samples", "executions"])
    await ask(url, `DELETE FROM proviso.${table}`);
  await ask(url, "DELETE FROM graphile_worker._private_jobs");

  return { url, shared: store.shared };
}

function open(url, seconds = "20") {
  const tables = openPostgresTables(
    parsePostgresSettings({ PROVISO_DATABASE_URL: url, PROVISO_LEASE_SECONDS: seconds }),
  );
  onTestFinished(() => tables.close());

  return tables;
}

const sample = (writer) => insertSamples(writer, { tenant: "default", card_uid: "card" }, "slot", 1, "[]");

describe.skipIf(noPostgres)("on PostgreSQL", () => {
  tablesContract(async () => {
    const { url } = await fresh();

    return async () => open(url);
  });

  test("a job is queued only with its write, and behind shorter lines", async () => {
    const { url } = await fresh();
    const tables = open(url);
    const queue = (tenant, fails = false) =>
      tables.write(async (writer) => {
        writer.enqueue(executionJob({ tenant, id: "id" }));
        if (fails) throw new Error("undone");
      });

    await Promise.allSettled([queue("undone", true), ...Array.from({ length: 60 }, () => queue("busy"))]);
    await queue("calm");

    const order = await ask(
      url,
      "SELECT payload ->> 'tenant' AS tenant FROM graphile_worker._private_jobs ORDER BY priority, run_at",
    );
    expect(order).toHaveLength(61);
    expect(order.findIndex(({ tenant }) => tenant === "calm")).toBe(1);
  });

  test("a write whose commit gets no answer fails and is not made twice, and one that is cut before is made again", async () => {
    const { url } = await fresh();
    const relay = await startRelay(url);
    onTestFinished(() => relay.close());
    const tables = open(relay.url);

    relay.loseAnswerTo("COMMIT");
    await expect(tables.write(sample)).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
    relay.loseAnswerTo("INSERT INTO samples");
    await tables.write(sample);

    expect(await tables.all("SELECT arrival FROM samples ORDER BY arrival")).toEqual([
      { arrival: 1 },
      { arrival: 2 },
    ]);
  });

  test("a writer that stands still in its transaction loses it to the others, and then tries again", async () => {
    const { url } = await fresh();
    const [paused, other] = [open(url, "2"), open(url)];
    let overtaking: Promise<void> | undefined;

    await paused.write(async (writer) => {
      await sample(writer);
      overtaking ??= other.write(sample);
      await overtaking;
      await writer.all("SELECT 1");
    });

    expect(await other.all("SELECT arrival FROM samples ORDER BY arrival")).toEqual([
      { arrival: 1 },
      { arrival: 2 },
    ]);
  });

  test("an execution is completed once, and nothing is written under a lease that has run out", async () => {
    const { url, shared } = await fresh();
    const lease = await shared.lease();
    const complete = (id) => shared.completeExecution(lease, { tenant: "t", id, result: '"a\\nb"' });
    await ask(
      url,
      `INSERT INTO proviso.executions (tenant, id, status, verifier_uid, card_uid, created_at)
      VALUES ('t', 'a', 'pending', '', '', 0), ('t', 'b', 'pending', '', '', 0)`,
    );

    expect((await Promise.all(["a", "a", "none"].map(complete))).sort()).toEqual([false, false, true]);

    await ask(url, "UPDATE proviso.leases SET expires_at = now()");
    const tables = open(url);
    await expect(complete("b")).rejects.toMatchObject({ code: "STORE_LEASE_LOST" });
    await expect(tables.write((writer) => fence(writer, lease))).rejects.toMatchObject({
      code: "STORE_LEASE_LOST",
    });
    expect(await tables.all("SELECT result FROM executions ORDER BY id")).toEqual([
      { result: '"a\\nb"' },
      { result: null },
    ]);
  });

  test("PostgreSQL can type every statement that is written out in full", async () => {
    const { url } = await fresh();
    const folder = join(import.meta.dirname, "../service");
    const source = readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), "utf8"))
      .join("");
    const statements = [...source.matchAll(/(["`])((?:SELECT|INSERT|UPDATE|DELETE) [^"`$]+)\1/g)].map(
      ([, , sql], index) => {
        let count = 0;
        return `PREPARE s${index} AS ${sql.replaceAll("?", () => `$${++count}`)}`;
      },
    );

    expect(statements.length).toBeGreaterThan(40);
    await ask(url, ["SET search_path = proviso", ...statements].join(";\n"));
  });
});

test.skipIf(noPostgres)(
  "the loser of a race for a key gets the winner's row, and no word of damage",
  async () => {
    const { url } = await fresh();
    const use = { tenant: "default", principal: "p", name: "key", digest: "d" };
    const win = `INSERT INTO proviso.run_keys (tenant, principal, name, digest, run)
    VALUES ('default', 'p', 'key', 'd', 'first') ON CONFLICT DO NOTHING`;

    const claimed = await open(url).write((writer) => {
      const run = (sql, parameters) => ask(url, win).then(() => writer.run(sql, parameters));
      return claimRunKey({ ...writer, run }, use, "second");
    });

    expect(claimed).toEqual({ run: "first", digest: "d" });
  },
);
