import { describe } from "vitest";
import { ask } from "../../scripts/services/postgres.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { library, test, until } from "../support/project.ts";
import { held, release } from "../support/served-runs.ts";

const postgres = usePostgres();

/** Two checkouts with the very same bytes, which share one database. */
async function machines(scratch, workflow) {
  const url = await postgres.database();

  return ["a", "b"].map(() => {
    const project = scratch({ "proviso.yaml": workflow, "notes.md": "one" });
    project.env.PROVISO_DATABASE_URL = url;
    return project;
  });
}

describe.skipIf(noPostgres).concurrent("two runners on one database", () => {
  test("another runner never judges a run from its own copy, even of the same bytes", async ({
    scratch,
    expect,
  }) => {
    const [a, b] = await machines(scratch, release);
    const { run, runner } = (await a.run("run", "--json")).json;
    await a.run("approve", "review");
    expect(runner).toContain(a.dir);

    const commands = [
      ["resume"],
      ["reject", "review"],
      ["diff", "review"],
      ["resolve", "publish", "done"],
      ["authorize", "publish"],
      ["authorize", "publish", "--rev", "HEAD"],
      ["prove", "publish", "--key", "key", "--output", "proof.json"],
    ];
    for (const { code, json } of await Promise.all(commands.map((args) => b.run(...args, "--json")))) {
      expect(json.error).toEqual({ code: "RUN_ELSEWHERE", message: expect.stringContaining(runner) });
      expect(code).toBe(1);
    }

    const program = `const project = await (await import(${JSON.stringify(library)})).open();
      await project.decide("review", "approved").catch(({ code }) => console.log(code));
      await project.close();`;
    const { stdout } = await b.write({ "main.mjs": program }).exec([process.execPath, "main.mjs"]);
    expect(stdout).toBe("RUN_ELSEWHERE\n");

    b.write({ "notes.md": "two", "proviso.yaml": { ...release, name: "other" } });
    const view = (await b.run("status", "--json")).json;
    expect(view).toMatchObject({ run, runner, elsewhere: true, workflow_changed: false });
    expect(view.gates).toMatchObject(
      Array(2).fill({ state: "unknown", blocking: true, digest: null, changed: [] }),
    );
    expect((await b.run("why", "publish")).stdout).toMatch(/notes.md is not knowable from\s+here/);
    expect((await b.run("log", "tests")).stdout).toContain("0123456789");
    expect((await b.run("audit", "--json")).json.ok).toBe(true);

    const moved = { env: { PROVISO_RUNNER: runner } };
    expect((await b.run("authorize", "publish", moved)).code).toBe(1);
    expect((await b.write({ "notes.md": "one" }).run("resume", moved)).code).toBe(0);
    expect([a.exists("published"), b.lines("published").length]).toEqual([false, 1]);
  });

  test("another runner calls a gate stale only for what it can see", async ({ scratch, expect }) => {
    const steps = [
      { id: "lasting", run: "true", gate: { binds: ["notes.md"] } },
      { id: "dated", run: "true", gate: { binds: ["notes.md"], valid_for: "2s" } },
    ];
    const [a, b] = await machines(scratch, { name: "checks", steps });
    await a.run("run");

    const view = await until(async () => {
      const { json } = await b.run("status", "--json");
      return json.gates[1].state === "stale" && json;
    });
    expect([view.gates[0].state, view.next]).toEqual(["unknown", []]);
  });

  test("each runner's commands and hooks mean its own runs", async ({ scratch, expect }) => {
    const review = { id: "review", gate: { binds: ["notes.md"], grants: ["push"] } };
    const [a, b] = await machines(scratch, { name: "push", steps: [review] });
    const commit =
      "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one";
    for (const project of [a, b]) await project.exec(["sh", "-c", commit]);

    const push = async (project) => {
      const head = (await project.exec(["git", "rev-parse", "HEAD"])).stdout.trim();
      return project.run("hook", "pre-push", { input: `HEAD ${head} refs/heads/new ${"0".repeat(40)}\n` });
    };

    const first = (await a.run("run", "--json")).json.run;
    await a.run("approve", "review");
    expect(await push(b)).toMatchObject({ code: 1, stderr: expect.stringContaining("another runner") });

    const second = (await b.write({ "notes.md": "never approved" }).run("run", "--json")).json.run;
    await b.exec(["sh", "-c", commit]);
    expect([(await push(a)).code, (await push(b)).code]).toEqual([0, 1]);
    expect((await a.run("status", "--json")).json).toMatchObject({ run: first, elsewhere: false });
    expect((await b.run("approve", "review", "--json")).json.run).toBe(second);
  });

  test("a run that touches no folder is decided and driven anywhere", async ({ scratch, expect }) => {
    const steps = [{ id: "review", gate: { binds: ["input:version"], grants: ["ship"] } }];
    const [a, b] = await machines(scratch, { name: "ask", inputs: { version: { default: "1" } }, steps });

    expect((await a.run("run", "--json")).json).not.toHaveProperty("runner");
    expect((await b.run("approve", "review")).code).toBe(0);
    expect((await b.run("resume")).code).toBe(0);
    expect((await a.run("authorize", "ship")).code).toBe(0);
  });

  test("a lock holds across runners, also after a cancel from afar that could end no command", async ({
    scratch,
    expect,
  }) => {
    const [a, b] = await machines(scratch, held("job", { lock: "production" }));
    a.env.PROVISO_LEASE_SECONDS = "600";
    const writer = a.start("run");
    await until(() => a.exists("job.log"));
    const { run } = (await b.run("status", "--json")).json;
    expect((await b.run("log", "hold")).stdout).toContain("not knowable from here");

    const waiter = b.write({ "job.go": "" }).start("run");
    await until(() => waiter.output().includes("production"));
    writer.child.kill("SIGKILL");
    await until(() => writer.child.signalCode);
    // As if its lease had run out.
    await ask(a.env.PROVISO_DATABASE_URL, "DELETE FROM proviso.leases WHERE expires_at > now() + '300 s'");

    expect((await b.run("cancel", "--run", run, "--json")).json.reason).toContain("may run on");
    expect(b.exists("job.log")).toBe(false);

    await a.run("cancel");
    expect((await waiter.done).code).toBe(0);
    expect(a.lines("job.log")).toEqual(["began"]);
  });

  test("a shared budget holds across runners", async ({ scratch, expect }) => {
    const [a, b] = await machines(scratch, {
      name: "spend",
      budgets: { llm: { max: "1.00", currency: "USD", scope: "month" } },
      steps: [{ id: "call", run: "echo called >> calls", spend: { budget: "llm", max: "0.60" } }],
    });

    const results = await Promise.all([a.run("run"), b.run("run")]);
    expect(results.map(({ code }) => code).sort()).toEqual([0, 3]);
    expect([a, b].filter((project) => project.exists("calls"))).toHaveLength(1);
  });
});
