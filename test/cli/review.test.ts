import { describe } from "vitest";
import { approve, bash, files, repository, sh, workflow } from "../hooks/repository.ts";
import { keyOf } from "../signatures/keys.ts";
import { type Scratch, test, until } from "../support/project.ts";
import { Server } from "../support/server.ts";
import { down, enter, hasTerminal, onTerminal } from "../support/terminal.ts";

const agent = { env: { CLAUDECODE: "1" } };
const [approval, sendBack] = [`${down}${enter}`, `${down}${down}${enter}`];
const question = "Your decision on";

const inbox = async (project: Scratch) => (await project.run("inbox", "--json")).json.items;
const isAuthorized = async (project: Scratch, cwd = ".") =>
  (await project.run("authorize", "push", { cwd })).code === 0;

const shipping = {
  name: "release",
  steps: [
    { id: "tests", run: "echo 3 passing; ! grep -q bug a.txt", gate: { binds: ["a.txt"] } },
    { id: "review", gate: { binds: ["a.txt"], depends_on: ["tests"], grants: ["ship"] } },
    { id: "ship", requires: "ship", run: "cat a.txt >> shipped" },
  ],
};

describe.concurrent("the inbox", () => {
  test.for([
    ["succeeded", approve],
    ["was approved and never resumed", "proviso run; proviso approve review"],
  ])(
    "lists the stale review of a run that %s, until it is decided or moot",
    async ([, start], { scratch, expect }) => {
      const project = await repository(scratch(files));
      await sh(project, `git push -q origin main; ${start}`);
      expect(await inbox(project)).toEqual([]);

      project.write({ "a.txt": "two\n" });
      const [stale] = await inbox(project);
      expect(stale).toMatchObject({
        step: "review",
        for: "decision",
        lapsed: true,
        changed: 1,
        grants: ["push"],
      });
      expect(stale.refused).toBeUndefined();

      await sh(project, "git commit -qam two");
      expect((await bash(project, "git push origin main")).stderr).toMatch(
        /ask a person to run: proviso review$/m,
      );
      expect(await inbox(project)).toMatchObject([{ id: stale.id, refused: { operation: "push" } }]);

      await sh(project, "git reset -q --hard origin/main");
      expect(await inbox(project)).toEqual([]);

      project.write({ "a.txt": "two\n" });
      await project.run("approve", "review");
      expect(await inbox(project)).toEqual([]);
    },
  );

  test("leaves out work that a check or a person has said no to, until it changes", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(files);
    await sh(project, `${approve}; echo bug > a.txt; ! proviso resume`);
    expect(await inbox(project)).toEqual([]);
    expect((await project.run("authorize", "push", "--json")).json.next).toEqual(["proviso resume"]);

    await sh(project, "echo two > a.txt; proviso resume; proviso request-changes review -m more");
    expect(await inbox(project)).toEqual([]);

    project.write({ "a.txt": "three\n" });
    expect(await inbox(project)).toMatchObject([{ step: "review" }]);
  });

  test("lists work that was redone after a rejection only if its checks pass, which a resume runs", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(files);
    await sh(project, "proviso run; proviso reject review; proviso resume; echo bug > a.txt");

    expect((await project.run("resume", agent)).code).toBe(1);
    expect(await inbox(project)).toEqual([]);

    project.write({ "a.txt": "two\n" });
    expect((await project.run("resume", "--json", agent)).json).toMatchObject({
      status: "failed",
      gates: [
        { id: "tests", state: "satisfied" },
        { id: "review", state: "rejected" },
      ],
    });
    expect(await inbox(project)).toMatchObject([{ step: "review" }]);
    expect(await isAuthorized(project)).toBe(false);
  });

  test("lists a review that only the run's own effect needed once its operation is refused", async ({
    scratch,
    expect,
  }) => {
    const project = scratch({ ...files, "proviso.yaml": shipping });
    await sh(project, `${approve}; echo two > a.txt`);
    expect(await inbox(project)).toEqual([]);

    const { run, next } = (await project.run("authorize", "ship", "--json")).json;
    expect(next).toContain(`proviso review --run ${run}`);
    expect(await inbox(project)).toMatchObject([{ run, refused: { operation: "ship" } }]);
  });

  test("a review of a worktree's edited workflow says how to start it there", async ({ scratch, expect }) => {
    const project = await repository(
      scratch({ ...files, "proviso.yaml": JSON.stringify(workflow).replaceAll('["a.txt"]', '["git:."]') }),
    );
    await sh(
      project,
      `${approve}; git worktree add -q ../feature; cd ../feature; proviso run; sed -i.old s/bug/flaw/ proviso.yaml`,
    );

    const { stdout } = await project.run("review");
    expect(stdout).not.toContain("proviso resume");

    await sh(
      project,
      `${/start a new run with `(.*?)`/.exec(stdout)?.[1]}; cd ../feature; proviso approve review`,
    );
    expect(await isAuthorized(project, "../feature")).toBe(true);
  });

  test("lists each worktree's newest run, and drops that of a worktree that is removed", async ({
    scratch,
    expect,
  }) => {
    const project = await repository(scratch(files));
    await sh(project, `${approve}; git worktree add -q ../feature; echo two > ../feature/a.txt`);
    await project.run("run", { ...agent, cwd: "../feature" });
    const { run } = (await project.run("run", "--json", { ...agent, cwd: "../feature" })).json;

    expect(await inbox(project)).toMatchObject([{ run, worktree: { name: "feature", here: false } }]);
    expect((await project.run("inbox")).stdout).toBe(
      `${run}  guarded in the worktree feature: review waits for a decision (grants push)\n`,
    );

    await sh(project, "git worktree remove --force ../feature");
    expect(await inbox(project)).toEqual([]);
  });
});

describe.concurrent("proviso review without a terminal", () => {
  test("runs and decides nothing, and advises a command that approves only what it printed", async ({
    scratch,
    expect,
  }) => {
    const project = scratch({ ...files, "proviso.yaml": shipping });
    expect(await project.run("review")).toMatchObject({ code: 0, stdout: "Nothing waits for a person.\n" });
    await project.run("run");
    const events = await project.events();

    const { code, stdout } = await project.run("review", { input: approval });
    expect(code).toBe(3);
    expect(stdout).toMatch(/\+one.*cat a.txt >> shipped.*tests passed\n.*3 passing/s);
    expect((await project.run("review", "--json")).json.items).toHaveLength(1);
    expect(await project.events()).toEqual(events);

    const [advice] = /proviso approve .*/.exec(stdout);
    project.write({ "a.txt": "two\n" });
    expect((await project.exec(["sh", "-c", advice])).stderr).toContain("GATE_DIGEST_MISMATCH");
    project.write({ "a.txt": "one\n" });
    expect((await project.exec(["sh", "-c", advice])).code).toBe(0);
  });
});

describe.skipIf(!hasTerminal).concurrent("proviso review on a terminal (needs python3 for its pty)", () => {
  test("one command runs the stale checks of two worktrees, and decides both", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const project = await repository(scratch(files));
    await sh(project, `${approve}; git worktree add -q ../feature; echo main > a.txt`);
    await project.run("run", { ...agent, cwd: "../feature" });
    project.write({ "../feature/a.txt": "feature\n" });
    expect([await isAuthorized(project), await isAuthorized(project, "../feature")]).toEqual([false, false]);

    const terminal = onTerminal(project, { onTestFinished }, ["review"]);
    for (const _ of ["main", "feature"]) {
      await terminal.sees("Nothing now");
      terminal.type(enter);
      await terminal.sees(question);
      terminal.type(approval);
    }

    expect(await terminal.code).toBe(0);
    expect(terminal.screen()).toMatch(/\+main.*tests passed.*Approved.*\+feature.*tests passed.*Approved/s);
    expect([await isAuthorized(project), await isAuthorized(project, "../feature")]).toEqual([true, true]);
  });

  test("an edit during the question is checked and shown before anything ships", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const project = scratch({ ...files, "proviso.yaml": shipping });
    await project.run("run");
    const terminal = onTerminal(project, { onTestFinished }, ["review"]);

    await terminal.sees(question);
    project.write({ "a.txt": "two\n" });
    terminal.type(approval);
    await terminal.sees("+two");
    expect(terminal.screen()).toMatch(/Nothing was recorded.*tests started/s);
    expect(project.exists("shipped")).toBe(false);

    await until(() => /\+two.*Later/s.test(terminal.screen()));
    terminal.type(approval);
    expect(await terminal.code).toBe(0);
    expect(project.read("shipped")).toBe("two\n");
  });

  test("nobody is asked when a stale check fails, and an agent never is", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const project = scratch(files);
    await sh(project, `${approve}; echo bug > a.txt`);

    const asAgent = onTerminal(project, { onTestFinished }, ["review"], agent.env);
    expect(await asAgent.code).toBe(3);
    expect(asAgent.screen()).toContain("Ask a person to run `proviso review`");

    const terminal = onTerminal(project, { onTestFinished }, ["review"]);
    expect(await terminal.code).toBe(1);
    expect(terminal.screen()).toContain("tests failed");
    expect(terminal.screen()).not.toContain(question);
  });

  test("Enter alone decides nothing, and a request for changes reaches the agent", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const project = scratch(files);
    await project.run("run");

    const first = onTerminal(project, { onTestFinished }, ["review"]);
    await first.sees(question);
    first.type(enter);
    expect(await first.code).toBe(3);

    const second = onTerminal(project, { onTestFinished }, ["review"]);
    await second.sees(question);
    second.type(sendBack);
    await second.sees("What should change?");
    second.type(`add a test${enter}`);
    await second.code;

    expect((await project.run("authorize", "push", agent)).stdout).toContain("add a test");
    expect(await inbox(project)).toEqual([]);
  });

  test("it shows what changed since the last decision when asked", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const project = await repository(scratch(files));
    await sh(project, `git push -qu origin main; echo two >> a.txt; ${approve}; echo three >> a.txt`);
    const terminal = onTerminal(project, { onTestFinished }, ["review"]);

    await terminal.sees(question);
    expect(terminal.screen()).toContain("+two");
    const length = terminal.screen().length;
    terminal.type(`${down.repeat(4)}${enter}`);
    await until(() => /\+three.*Later/s.test(terminal.screen().slice(length)));
    expect(terminal.screen().slice(length)).not.toContain("+two");

    terminal.type(approval);
    expect(await terminal.code).toBe(0);
    expect(await isAuthorized(project)).toBe(true);
  });

  test("it signs with --key", async ({ scratch, expect, onTestFinished }) => {
    const gate = { binds: ["a.txt"], grants: ["push"], approvers: { signers: "signers" } };
    const project = scratch({ ...files, "proviso.yaml": { name: "w", steps: [{ id: "review", gate }] } });
    const key = keyOf(project, "ann");
    await project.write({ signers: key.line }).run("run");

    const unsigned = onTerminal(project, { onTestFinished }, ["review"]);
    expect(await unsigned.code).toBe(3);
    expect(unsigned.screen()).toContain("--key");

    const terminal = onTerminal(project, { onTestFinished }, ["review", "--key", key.file]);
    await terminal.sees(question);
    terminal.type(approval);
    expect(await terminal.code).toBe(0);
    expect(await isAuthorized(project)).toBe(true);
  });

  test("it answers a callback, an uncertain step and a budget, and the run goes on", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const paid = { run: `echo '{"cost": "0.40"}' > "$PROVISO_USAGE"`, spend: { budget: "llm", max: "0.40" } };
    const steps = [
      { id: "draft", ...paid, callback: true },
      { id: "send", run: "echo sent >> sent; kill -KILL $$" },
      { id: "translate", ...paid },
    ];
    const budgets = { llm: { max: "0.50", currency: "USD" } };
    const project = scratch({ "proviso.yaml": { name: "w", budgets, steps } });
    await project.run("run");

    const terminal = onTerminal(project, { onTestFinished }, ["review"]);
    for (const [asked, keys] of [
      ["Go on", approval],
      ["It happened", approval],
      ["Raise llm's max to 0.8", "y"],
    ]) {
      await terminal.sees(asked);
      terminal.type(keys);
    }

    expect(await terminal.code).toBe(0);
    expect(project.lines("sent")).toEqual(["sent"]);
    expect((await project.run("status", "--json")).json.status).toBe("succeeded");
  });

  test("it works on a server, whose inbox is the same", async ({ expect, onTestFinished }) => {
    const server = await Server.start(files);
    const { project } = server;
    onTestFinished(() => server.cleanUp());
    await sh(project, `${approve}; echo two > a.txt`);
    const PROVISO_TOKEN = await server.makeToken({ name: "bob", actor: "human" });
    const stranger = await server.makeToken({ tenant: "other" });
    const [item] = await inbox(project);

    expect((await server.request("GET", "/v1/inbox")).json.items).toEqual([item]);
    expect((await server.request("GET", "/v1/inbox", { token: stranger })).json.items).toEqual([]);
    expect((await server.request("GET", `/v1/inbox?run=${item.run}`, { token: stranger })).status).toBe(404);

    const terminal = onTerminal(project, { onTestFinished }, ["review", "--server", server.url], {
      PROVISO_TOKEN,
    });
    await terminal.sees(question);
    terminal.type(approval);
    expect(await terminal.code).toBe(0);
    expect(await isAuthorized(project)).toBe(true);
  });
});
