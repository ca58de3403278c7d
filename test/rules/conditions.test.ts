import { describe } from "vitest";
import { type Files, type Scratch, test } from "../support/project.ts";
import { exits, review, ship, tests, workflow } from "./support.ts";

const logs = (id: string, more = {}) => ({ id, run: `echo ${id} >> ../trail`, ...more });
const check = (id: string, more = {}) =>
  logs(id, { when: { changed: [id, "!**/*.md"] }, gate: { binds: [id] }, ...more });
const grant = { id: "grant", run: "true", gate: { binds: ["a"], grants: ["ship"] } };
const sources = { "web/x": "1", "web/y": "1", "api/x": "1", ".gitignore": "dist\n", "dist/x": "1" };

async function sh(project: Scratch, script: string): Promise<void> {
  const { code, stderr } = await project.exec(["bash", "-ec", script]);
  if (code !== 0) throw new Error(stderr);
}

async function onBranch(scratch: (files: Files) => Scratch, steps: object[]): Promise<Scratch> {
  const project = scratch({ ...workflow(steps), ...sources });
  await sh(project, "git init -qb main; git add -A; git commit -qm base; git checkout -qb work");

  return project;
}

describe.concurrent("when", () => {
  test("a skipped check runs once one of its paths changes", async ({ scratch, expect }) => {
    const project = await onBranch(scratch, [
      { id: "checks", parallel: [check("web"), check("api")] },
      grant,
    ]);
    project.write({ "api/x": "2", "web/notes.md": "excluded" });

    expect((await project.run("run")).stdout).toContain("web skipped: nothing in web has changed since main");
    expect((await exits(project, 0, "status")).gates[0]).toMatchObject({ state: "skipped", blocking: false });
    await exits(project, 0, "authorize", "ship");

    project.write({ "web/x": "2" });
    expect((await exits(project, 1, "authorize", "ship")).explanation).toContain("web/x changed since main");
    expect((await project.run("status")).stdout).toMatch(
      /^! web does not hold now.*web\/x changed since main/s,
    );
    expect((await project.run("hook", "stop", { input: "{}" })).stdout).toContain(
      "web was skipped, and is needed now",
    );
    await exits(project, 0, "resume");
    await exits(project, 0, "authorize", "ship");
    await exits(project, 0, "audit");
    expect(project.lines("../trail")).toEqual(["api", "web"]);
  });

  test.for([
    "echo > web/new",
    "rm web/x",
    "git mv web/x api/z; git commit -qm move",
    "chmod +x web/x",
    "git update-index --assume-unchanged web/x; echo 2 > web/x",
    "echo 2 > web/x; git commit -qam two; echo -n 1 > web/x; git commit -qam back",
    "echo 2 > web/x; git commit -qam two; git branch -f main",
    "rm -rf .git",
  ])("a skip ends after: %s", async (script, { scratch }) => {
    const project = await onBranch(scratch, [check("web"), grant]);
    await exits(project, 0, "run");
    await sh(project, script);
    await exits(project, 1, "authorize", "ship");
  });

  test("a review first asks for a check whose skip has ended", async ({ scratch, expect }) => {
    const project = await onBranch(scratch, [check("web"), review, ship]);
    await exits(project, 3, "run");
    expect((await project.run("review")).stdout).toContain("Next: proviso approve");

    project.write({ "web/x": "2" });
    expect((await project.run("review")).stdout).toContain("Next: proviso resume");
  });

  test("a commit is judged by its own changes", async ({ scratch }) => {
    const project = await onBranch(scratch, [check("web"), grant]);
    await exits(project, 0, "run");
    await sh(project, "git checkout -qb other; echo 2 > web/x; git commit -qam two; git checkout -q work");
    await exits(project, 1, "authorize", "ship", "--rev", "other");

    project.write({ "web/x": "3" });
    await exits(project, 0, "authorize", "ship", "--rev", "work");
  });

  test("git pushes nothing that a skipped check has not seen", async ({ scratch, expect }) => {
    const project = await onBranch(scratch, [
      check("web"),
      { ...grant, gate: { binds: ["a"], grants: ["push"] } },
    ]);
    const push = async () => (await project.exec(["git", "push", "-qu", "origin", "work"])).code;
    await sh(
      project,
      "git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main",
    );
    await sh(project, "proviso hook install git; proviso run; echo 2 > api/x; git commit -qam api");
    expect(await push()).toBe(0);

    await sh(project, "echo 2 > web/x; git commit -qam web");
    expect(await push()).toBe(1);
    await exits(project, 0, "resume");
    expect([await push(), project.lines("../trail")]).toEqual([0, ["web"]]);
  });

  test("a check runs if git cannot tell whether its paths changed", async ({ scratch, expect }) => {
    const project = await onBranch(scratch, [
      check("dist"),
      check("web", { when: { changed: ["web", "wbe"] } }),
      check("api", { when: { changed: "api", base: "origin/absent" } }),
    ]);

    await exits(project, 0, "run");
    expect(project.lines("../trail")).toEqual(["dist", "web", "api"]);
  });

  test("a skipped build runs before the effect, once its paths change", async ({ scratch, expect }) => {
    const when = { changed: "web" };
    const project = await onBranch(scratch, [
      { id: "group", when, parallel: [logs("build")] },
      logs("lint", { gate: { binds: ["a"] } }),
      review,
      { ...ship, ...logs("ship") },
    ]);
    await exits(project, 3, "run");
    await exits(project, 0, "approve", "review");

    project.write({ "web/x": "2" });
    await exits(project, 0, "resume");
    expect(project.lines("../trail")).toEqual(["lint", "build", "lint", "ship"]);
  });

  test("a step's output can skip an effect", async ({ scratch, expect }) => {
    const when = { value: "${{ steps.ask.output }}", equals: "prod" };
    const project = scratch(workflow([{ id: "ask", run: "cat a" }, grant, { ...ship, when }]));

    expect((await exits(project, 0, "run")).steps.at(-1).status).toBe("skipped");
    project.write({ a: "prod" });
    await exits(project, 0, "run");
    expect(project.lines("../effects")).toEqual(["shipped"]);
  });

  test("a skip does not outlast the step whose output it rests on", async ({ scratch, expect }) => {
    const ask = { id: "ask", run: "grep -q risky web/x && echo true || echo false", idempotent: true };
    const project = scratch({
      ...workflow([ask, check("web", { when: "${{ steps.ask.output }}" }), grant]),
      ...sources,
    });
    await exits(project, 0, "run");

    for (const [text, trail] of [
      ["harmless", []],
      ["risky", ["web"]],
    ] as const) {
      await exits(project, 0, "authorize", "ship");
      project.write({ "web/x": text });
      await exits(project, 1, "authorize", "ship");
      await exits(project, 0, "resume");
      expect(project.lines("../trail")).toEqual(trail);
    }
  });

  test("check refuses a condition that could not work", async ({ scratch, expect }) => {
    const mistakes = [
      [{ when: "${{ inputs.v == 'x' }}" }, "takes no expression"],
      [{ when: "${{ inputs.w }}" }, "names no input"],
      [{ when: { changed: "a", equals: "b" } }, "takes either value"],
      [{ when: { changed: "!a" } }, "only exclusions"],
      [{ when: "${{ steps.s4.status }}" }, "cannot read their results"],
      [
        { run: undefined, gate: tests.gate, parallel: [logs("in", { when: { changed: "a" } })] },
        "part of the check",
      ],
      [{ gate: { ...tests.gate, deadline: "1h" } }, "waits for nobody"],
    ] as const;
    const steps = mistakes.map(([more], index) => logs(`s${index}`, more));
    const { code, stderr } = await scratch(workflow(steps, { inputs: { v: null } })).run("check");

    expect(code).toBe(2);
    for (const [, words] of mistakes) expect(stderr).toContain(words);
  });
});
