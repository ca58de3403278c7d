import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import { describe } from "vitest";
import { ask } from "../../scripts/services/postgres.ts";
import { startRelay } from "../../scripts/services/relay.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { test, until } from "../support/project.ts";

const postgres = usePostgres();

const ship = {
  name: "ship",
  steps: [
    { id: "build", run: "echo 'größe 😀'; seq -f %0100g 3000" },
    { id: "review", gate: { binds: ["notes.md"], grants: ["ship"] } },
    { id: "ship", requires: "ship", run: "echo shipped >> log" },
  ],
};
const hang = { name: "hang", steps: [{ id: "deploy", run: "echo half; echo $$ > began; exec sleep 60" }] };

/** A run that is approved and has yet to ship, in the embedded store. */
async function approved(scratch) {
  const project = scratch({ "proviso.yaml": ship, "hang.yaml": hang, "notes.md": "one" });
  await project.run("run");
  await project.run("approve", "review");
  const url = await postgres.database();

  return { project, url, there: { env: { PROVISO_DATABASE_URL: url } } };
}

function sqlite(project, sql) {
  const database = new DatabaseSync(project.path(".proviso/proviso.db"));
  const rows = database.prepare(sql).all();
  database.close();

  return rows;
}

const codeOf = async (result) => (await result).json?.error?.code;

describe.skipIf(noPostgres).concurrent("store copy", () => {
  test("journals arrive byte for byte, runs go on there, and the old store only answers looks", async ({
    scratch,
    expect,
  }) => {
    const { project, url, there } = await approved(scratch);
    const { run } = (await project.run("status", "--json")).json;
    const writer = project.start("run", "hang.yaml");
    await until(() => project.exists("began") && writer.output().includes("│ half"));

    expect(await codeOf(project.run("store", "copy", "--json", there))).toBe("STORE_BUSY");
    writer.child.kill("SIGKILL");
    await writer.done;
    expect(await codeOf(project.run("run", "--json", there))).toBe("STORE_NOT_COPIED");

    const events = "SELECT journal, seq, hash, body FROM events ORDER BY journal, seq";
    const before = sqlite(project, events);
    const copy = await project.run("store", "copy", "--json", there);
    expect(copy.json).toMatchObject({ copied: true, runs: 2, events: before.length, unfinished_logs: 1 });
    expect(copy.json.audit).toMatchObject({ ok: true, journals: 3, events: before.length + 1 });

    const inPostgres = () => ask(url, events.replace("events", "proviso.events"));
    const after = await inPostgres();
    expect(after.filter(({ body }) => !body.includes("store_copied"))).toEqual(before);
    expect((await project.run("store", "copy", "--json", there)).json).toEqual({
      ...copy.json,
      copied: false,
    });
    expect(await inPostgres()).toEqual(after);

    const runsIn = async (options) =>
      (await project.run("runs", "--json", options)).json.runs.map((one) => one.run);
    expect(await runsIn(there)).toEqual(await runsIn({}));
    expect(await codeOf(project.run("run", "hang.yaml", "--json", there))).toBe("RUN_UNCERTAIN");
    expect((await project.run("resolve", "deploy", "fail", there)).code).toBe(0);
    expect((await project.run("log", "deploy", there)).stdout).toContain("half");
    expect((await project.run("log", "build", there)).stdout).toMatch(/03000\s*$/);
    expect((await project.run("resume", "--run", run, there)).code).toBe(0);

    const refused = [
      ["authorize", "ship"],
      ["resume", "--run", run],
      ["reject", "review"],
      ["token", "create"],
      ["gc"],
    ];
    for (const args of refused) {
      const { error } = (await project.run(...args, "--json")).json;
      expect(error).toMatchObject({
        code: "STORE_MOVED",
        message: expect.stringContaining("Set PROVISO_DATABASE_URL"),
      });
    }
    const input = JSON.stringify({ tool_name: "Bash", tool_input: { command: "git push" } });
    expect(await project.run("hook", "guard", { input })).toMatchObject({ code: 2 });

    const looked = await project.run("audit", "--json");
    expect(looked.json).toMatchObject({ ok: true, events: before.length });
    expect(looked.stderr).toContain("stopped when it was copied");
    expect((await project.events("--run", run)).at(-1).type).toBe("end");
    expect(sqlite(project, events)).toEqual(before);
    expect(project.lines("log")).toEqual(["shipped"]);

    const other = { env: { PROVISO_DATABASE_URL: await postgres.database() } };
    expect(await codeOf(project.run("store", "copy", "--json", other))).toBe("STORE_MOVED");
    project.remove(".proviso/moved");
    expect((await project.run("authorize", "ship")).code).toBe(0);
  });

  test("a broken source and a database with other data are refused, and the source stays in use", async ({
    scratch,
    expect,
  }) => {
    const { project, url, there } = await approved(scratch);
    const copy = (env = {}) =>
      codeOf(project.run("store", "copy", "--json", { env: { ...there.env, ...env } }));

    expect(await copy({ PROVISO_DATABASE_URL: "" })).toBe("STORE_URL_INVALID");
    expect(await copy({ PROVISO_ACTOR: "agent:a" })).toBe("ACTOR_NOT_PERMITTED");

    const blob = project.path(`.proviso/blobs/${readdirSync(project.path(".proviso/blobs"))[0]}`);
    const content = readFileSync(blob);
    rmSync(blob);
    expect(await copy()).toBe("JOURNAL_BROKEN");
    expect(await ask(url, "SELECT FROM proviso.heads")).toEqual([]);
    writeFileSync(blob, content);

    const stranger = scratch({ "proviso.yaml": { name: "other", steps: [{ id: "a", run: "true" }] } });
    expect(await codeOf(stranger.run("store", "copy", "--json", there))).toBe("STORE_NOT_FOUND");
    await stranger.run("run", there);
    expect(await copy()).toBe("STORE_NOT_EMPTY");

    expect((await project.run("run", there)).stderr).toContain("was never copied");
    expect((await project.run("resume")).code).toBe(0);
  });

  test("killed part-way, or deaf to its own commit, it leaves one store or none to act on", async ({
    scratch,
    expect,
  }) => {
    const { project, url } = await approved(scratch);
    const relay = await startRelay(url);
    const there = { env: { PROVISO_DATABASE_URL: relay.url } };
    await project.run("run", there);

    // The project's journal is appended to once all else is written, so holding its lock stops the copy there.
    const blocker = new pg.Client({ connectionString: url, ssl: false });
    await blocker.connect();
    await blocker.query("SELECT pg_advisory_lock(hashtextextended('proviso journal project', 0))");
    const copy = project.start("store", "copy", there);
    const waiting =
      "SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()";
    await until(async () => (await ask(url, waiting)).length);
    copy.child.kill("SIGKILL");
    await copy.done;
    await blocker.end();

    expect(await ask(url, "SELECT FROM proviso.events UNION ALL SELECT FROM proviso.blobs")).toEqual([]);
    expect(await codeOf(project.run("resume", "--json"))).toBe("STORE_MOVED");
    expect(await codeOf(project.run("run", "--json", there))).toBe("STORE_NOT_COPIED");

    relay.loseAnswerTo("COMMIT");
    expect(await codeOf(project.run("store", "copy", "--json", there))).toBe("STORE_UNAVAILABLE");
    expect(await codeOf(project.run("resume", "--json"))).toBe("STORE_MOVED");

    const last = await project.run("store", "copy", "--json", there);
    expect(last.json).toMatchObject({ copied: false, runs: 1, audit: { ok: true } });
    expect((await project.run("resume", there)).code).toBe(0);
    expect(project.lines("log")).toEqual(["shipped"]);
    await relay.close();
  });
});
