import { cpSync } from "node:fs";
import pg from "pg";
import { describe } from "vitest";
import { ask } from "../../scripts/services/postgres.ts";
import { computeDigest } from "../../src/core/digest.ts";
import { openPostgresStore } from "../../src/store/postgres/open.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { test, until } from "../support/project.ts";

const postgres = usePostgres();

/** Begins, waits for the file `go`, and ends. */
const held = (more = {}) => ({
  id: "deploy",
  run: 'echo began >> "$LOG"; until [ -e "$GO" ]; do sleep 0.05; done; echo ended >> "$LOG"',
  ...more,
});

function machine(scratch, url, steps, env = {}) {
  const project = scratch({ "proviso.yaml": { name: "ship", steps }, "notes.md": "one" });
  Object.assign(
    project.env,
    { PROVISO_DATABASE_URL: url, LOG: project.path("log"), GO: project.path("go") },
    env,
  );
  return project;
}

describe.skipIf(noPostgres).concurrent("with PROVISO_DATABASE_URL", () => {
  test("an approval holds for its bytes, the effect runs once, and no password is stored", async ({
    scratch,
    expect,
  }) => {
    const url = (await postgres.database()).replace("proviso@", "proviso:hunter2@");
    const project = machine(scratch, url, [
      { id: "review", gate: { binds: ["notes.md"], grants: ["ship"] } },
      {
        id: "ship",
        requires: "ship",
        pass_env: ["PROVISO_DATABASE_URL"],
        run: 'echo shipped >> log; echo "$PROVISO_DATABASE_URL"',
      },
    ]);

    expect((await project.run("run")).code).toBe(3);
    expect((await project.run("approve", "review")).code).toBe(0);
    expect((await project.write({ "notes.md": "two" }).run("resume")).code).toBe(3);
    expect((await project.write({ "notes.md": "one" }).run("resume")).code).toBe(0);

    expect(project.lines("log")).toEqual(["shipped"]);
    expect((await project.run("log", "ship")).stdout).toContain("***");
    expect((await project.run("audit", "--json")).json).toMatchObject({ ok: true, journals: 2 });
    expect(project.exists(".proviso/proviso.db")).toBe(false);
  });

  test("a killed writer's run is free at once on its own machine, and its effect is uncertain", async ({
    scratch,
    expect,
  }) => {
    const project = machine(scratch, await postgres.database(), [held()], { PROVISO_LEASE_SECONDS: "600" });
    const writer = project.start("run");
    await until(() => project.exists("log"));
    expect((await project.run("resume", "--json")).json.error.code).toBe("RUN_BUSY");

    writer.child.kill("SIGKILL");
    await until(() => writer.child.signalCode);

    expect((await project.run("resume", "--json")).json.status).toBe("uncertain");
    expect(project.lines("log")).toEqual(["began"]);
  });

  test("a writer that was paused past its lease writes nothing and starts nothing", async ({
    scratch,
    expect,
  }) => {
    const steps = [held(), { id: "announce", run: "echo announced >> log" }];
    const project = machine(scratch, await postgres.database(), steps, { PROVISO_LEASE_SECONDS: "5" });
    const writer = project.start("run", "--json");
    await until(() => project.exists("log"));

    writer.child.kill("SIGSTOP");
    project.write({ go: "" });
    await until(async () => (await project.run("resume", "--json")).json.status === "uncertain").finally(() =>
      writer.child.kill("SIGCONT"),
    );

    expect((await writer.done).json.error.code).toBe("STORE_LEASE_LOST");
    expect(project.lines("log")).toEqual(["began", "ended"]);
    expect((await project.run("status", "--json")).json.status).toBe("uncertain");
    expect((await project.run("audit")).code).toBe(0);
  });

  test("a lock stays with a dead machine's command until its attempt is settled", async ({
    scratch,
    expect,
  }) => {
    const url = await postgres.database();
    const here = machine(scratch, url, [held({ lock: "production" })]);
    const there = machine(scratch, url, [{ id: "other", lock: "production", run: "echo other >> log" }]);
    there.write({ "proviso.yaml": there.read("proviso.yaml").replace("name: ship", "name: other") });

    const first = here.start("run");
    await until(() => here.exists("log"));
    const [{ run }] = (await here.run("runs", "--json")).json.runs;
    first.child.kill("SIGKILL");
    await ask(url, "UPDATE proviso.leases SET expires_at = clock_timestamp()");

    const second = there.start("run");
    await until(() => second.output().includes("production"));
    expect(there.exists("log")).toBe(false);

    expect((await here.run("resume", "--run", run)).code).toBe(4);
    expect((await second.done).code).toBe(0);
    expect(there.lines("log")).toEqual(["other"]);
  });

  test("a copy of a folder does not take the live writer of the original for dead", async ({
    scratch,
    expect,
  }) => {
    const url = await postgres.database();
    const here = machine(scratch, url, [held({ lock: "production" })]);
    const there = machine(scratch, url, [{ id: "other", lock: "production", run: "echo other >> log" }]);
    there.write({ "proviso.yaml": there.read("proviso.yaml").replace("name: ship", "name: other") });

    const first = here.start("run");
    await until(() => here.exists("log"));
    cpSync(here.path(".proviso/leases"), there.path(".proviso/leases"), { recursive: true });

    const second = there.start("run");
    await until(() => second.output().includes("production"));
    here.write({ go: "" });

    expect((await first.done).code).toBe(0);
    expect((await second.done).code).toBe(0);
  });

  test("old content is not called missing while another process renews it", async ({ scratch, expect }) => {
    const url = await postgres.database();
    const home = machine(scratch, url, [held()]).path(".proviso");
    const store = await openPostgresStore(home, { PROVISO_DATABASE_URL: url }, { create: true });
    const other = new pg.Client({ connectionString: url, ssl: false });
    const digest = computeDigest("old");
    const blocked =
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";

    try {
      await store?.commit({ appends: [], blobs: [{ digest, size: 3, bytes: Buffer.from("old") }] });
      await other.connect();
      await other.query("UPDATE proviso.blobs SET touched = 0");
      await other.query(`BEGIN; UPDATE proviso.blobs SET touched = ${Date.now()}`);

      const missing = store?.blobs.missing([digest]);
      await until(async () => (await ask(url, blocked)).length > 0);
      await other.query("COMMIT");

      expect(await missing).toEqual([]);
    } finally {
      await other.end();
      await store?.close();
    }
  });
});
