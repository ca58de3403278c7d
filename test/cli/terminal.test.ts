import { describe } from "vitest";
import { keyOf } from "../signatures/keys.ts";
import { test, until } from "../support/project.ts";
import { down, enter, hasTerminal, onTerminal } from "../support/terminal.ts";

const release = (check = "true") => ({
  "notes.md": "one\x1b[2J\n",
  "proviso.yaml": {
    name: "release",
    steps: [
      { id: "tests", run: check, gate: { binds: ["notes.md"] } },
      { id: "review", gate: { binds: ["notes.md"], depends_on: ["tests"], grants: ["publish"] } },
      { id: "publish", requires: "publish", run: "echo done >> published" },
    ],
  },
});

describe.skipIf(!hasTerminal).concurrent("on a terminal (needs python3 for its pty)", () => {
  test("nothing offers an unsigned decision at a gate with approvers", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const gate = { binds: ["a"], approvers: { signers: "signers" } };
    const project = scratch({ a: "1", "proviso.yaml": { name: "w", steps: [{ id: "review", gate }] } });
    project.write({ signers: keyOf(project, "x").line });

    expect(await onTerminal(project, { onTestFinished }, ["run"]).code).toBe(3);

    const terminal = onTerminal(project, { onTestFinished }, ["approve", "review"]);
    expect(await terminal.code).toBe(1);
    expect(terminal.screen()).toContain("--key");
  });

  test.for([
    ["run", "Later", `${down}${enter}`],
    ["approve", "Approve review", "y"],
  ])(
    "the prompt of %s shows the command, and does not overrule a rejection made meanwhile",
    async ([name, question, keys], { scratch, expect, onTestFinished }) => {
      const project = scratch(release());
      if (name === "approve") await project.run("run");
      const terminal = onTerminal(project, { onTestFinished }, name === "run" ? [name] : [name, "review"]);

      await terminal.sees(question);
      expect(terminal.screen()).toContain("echo done >> published");
      await project.run("reject", "review", "-m", "not yet", { env: { PROVISO_ACTOR: "human:bob" } });
      terminal.type(keys);

      if (name === "run") {
        await until(() => /rejected by human:bob.*Later/s.test(terminal.screen()));
        terminal.type(enter);
      }
      await terminal.code;
      expect(terminal.screen()).toMatch(/human:bob rejected review at .* \(not yet\)/);
      expect((await project.run("status", "--json")).json.gates[1].state).toBe("rejected");
    },
  );

  test("nobody is asked to approve a workflow file that was edited after the run began", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const workflow = (run) => ({
      name: "w",
      steps: [
        { id: "review", gate: { binds: ["proviso.yaml"], grants: ["ship"] } },
        { id: "ship", requires: "ship", run },
      ],
    });
    const project = scratch({ "proviso.yaml": workflow("echo old") });
    await project.run("run");
    project.write({ "proviso.yaml": workflow("echo new") });

    const resume = onTerminal(project, { onTestFinished }, ["resume"]);
    expect(await resume.code).toBe(3);
    expect(resume.screen()).toMatch(/echo old.*edited after run.*Next:.*proviso run/s);

    const approve = onTerminal(project, { onTestFinished }, ["approve", "review"]);
    expect(await approve.code).not.toBe(0);
    expect(approve.screen()).toContain("start a new run");
  });

  test("run shows progress and an inert diff, asks, and goes on", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const project = scratch(release("printf '\\033[2Jwiped\\n'; until test -f go; do sleep 0.05; done"));
    const terminal = onTerminal(project, { onTestFinished }, ["run"]);

    await until(() => /[⠋⠙⠹].* tests {2}\d/.test(terminal.screen()));
    project.write({ go: "" });
    await terminal.sees("Later");
    terminal.type(down + enter);

    expect(await terminal.code).toBe(0);
    expect(terminal.screen()).toContain("+one<ESC>[2J");
    expect(terminal.screen()).not.toContain("\x1b[2J");
    expect(project.lines("published")).toEqual(["done"]);
  });

  test.for([enter, "\x03", "\x04"])(
    "%j at the question decides nothing",
    async (key, { scratch, expect, onTestFinished }) => {
      const project = scratch(release());
      const terminal = onTerminal(project, { onTestFinished }, ["run"]);

      await terminal.sees("Later");
      terminal.type(key);

      expect(await terminal.code).toBe(3);
      expect(terminal.screen()).toContain("Next:");
      expect((await project.run("status", "--json")).json.gates[1].state).toBe("pending");
    },
  );

  test("an edit during the question is shown, not approved", async ({ scratch, expect, onTestFinished }) => {
    const project = scratch(release());
    const terminal = onTerminal(project, { onTestFinished }, ["run"]);

    await terminal.sees("Later");
    project.write({ "notes.md": "two\n" });
    terminal.type(down + enter);
    await until(() => /\+two.*Later/s.test(terminal.screen()));
    terminal.type(enter);

    expect(await terminal.code).toBe(3);
    expect(project.exists("published")).toBe(false);
  });

  test("changes are requested with a comment, and asked once", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const project = scratch(release());
    const terminal = onTerminal(project, { onTestFinished }, ["run"]);

    await terminal.sees("Later");
    terminal.type(down + down + enter);
    await terminal.sees("What should change?");
    terminal.type(`say more${enter}`);

    expect(await terminal.code).toBe(3);
    expect((await project.run("export")).stdout).toContain("say more");
  });

  test("approve records only on a yes to what it showed", async ({ scratch, expect, onTestFinished }) => {
    const project = scratch(release());
    await project.run("run");

    async function approve(key: string, meanwhile = {}) {
      const terminal = onTerminal(project, { onTestFinished }, ["approve", "review"]);

      await terminal.sees("Approve review");
      project.write(meanwhile);
      terminal.type(key);

      return terminal.code;
    }

    expect(await approve(enter)).toBe(1);
    expect(await approve("y", { "notes.md": "two\n" })).toBe(1);
    await project.run("resume");
    expect((await project.run("authorize", "publish")).code).toBe(1);

    expect(await approve("y")).toBe(0);
    expect((await project.run("authorize", "publish")).code).toBe(0);
  });

  test("an agent, --json and --yes are never asked", async ({ scratch, expect, onTestFinished }) => {
    const project = scratch(release());
    const exitOf = (args: string[], env?: object) => onTerminal(project, { onTestFinished }, args, env).code;

    expect(await exitOf(["run", "--json"])).toBe(3);
    expect(await exitOf(["resume"], { PROVISO_ACTOR: "agent:bot" })).toBe(3);
    expect(await exitOf(["approve", "review", "--yes"])).toBe(0);
  });

  test("NO_COLOR leaves progress and the question uncoloured", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const terminal = onTerminal(scratch(release()), { onTestFinished }, ["run"], { NO_COLOR: "1" });

    await terminal.sees("Later");
    terminal.type(enter);
    await terminal.code;

    expect(terminal.screen().replaceAll("\x1b", "ESC")).not.toMatch(/ESC\[[39]\dm/);
  });
});
