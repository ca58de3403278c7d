import { describe } from "vitest";
import { clearOfMidnight, spender } from "../budgets/spender.ts";
import { approve, files, repository, sh, workflow } from "../hooks/repository.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { type Files, type Options, type Scratch, test, until } from "../support/project.ts";
import { Server } from "../support/server.ts";

const postgres = usePostgres();
const agent = { CLAUDECODE: "1" };
const inA = { cwd: "../a" };
const agentInA = { ...inA, env: agent };
const agentInB = { cwd: "../b", env: agent };

/** The code of the error, or else the exit code. */
async function outcome(project: Scratch, ...args: (string | Options)[]) {
  const { json, code } = await project.run(...args, "--json");
  return json?.error?.code ?? code;
}

async function start(project: Scratch, options?: Options): Promise<string> {
  return (await project.run("run", "--json", options ?? {})).json.run;
}

const deploy = { id: "deploy", requires: "push", run: 'cat a.txt >> "$HOME/deployed"; pwd > where' };
const lax = {
  name: workflow.name,
  steps: [{ ...workflow.steps[0], gate: { binds: ["a.txt"], grants: ["push"] } }],
};

describe.concurrent.for(["SQLite", ...(noPostgres ? [] : ["PostgreSQL"])])("worktrees on %s", (backEnd) => {
  /** A repository with the worktrees ../a and ../b. */
  async function withWorktrees(project: Scratch): Promise<Scratch> {
    if (backEnd === "PostgreSQL") project.env.PROVISO_DATABASE_URL = await postgres.database();
    await sh(await repository(project), "git worktree add -q ../a && git worktree add -q ../b");

    return project;
  }

  test("a run belongs to its worktree, and --run uses that worktree's files", async ({ scratch, expect }) => {
    const steps = [...workflow.steps, deploy];
    const project = await withWorktrees(scratch({ ...files, "proviso.yaml": { ...workflow, steps } }));
    const main = await start(project);
    project.write({ "../a/a.txt": "from a\n" });
    const run = await start(project, agentInA);
    const listed = async (...args: (string | Options)[]) =>
      (await project.run("runs", "--json", ...args)).json.runs.map((entry) => entry.run);

    expect([await listed(), await listed(inA), await listed("--all")]).toEqual([[main], [run], [run, main]]);
    expect(await outcome(project, "status", agentInB)).toBe("RUN_NOT_FOUND");
    expect((await project.run("diff", "review", "--run", run)).stdout).toContain("+from a");

    await project.run("approve", "review", "--run", run);
    expect(await outcome(project, "authorize", "push", inA)).toBe(0);
    expect((await project.run("authorize", "push", "--json")).json).toMatchObject({
      run: main,
      authorized: false,
    });
    expect((await project.run("resume", "--run", run, "--json")).json).toMatchObject({
      status: "succeeded",
      worktree: { name: "a", dir: project.path("../a"), here: false },
    });
    expect([project.read("../home/deployed"), project.exists("where")]).toEqual(["from a\n", false]);
    expect(project.read("../a/where")).toBe(`${project.path("../a")}\n`);
    expect(await outcome(project, "audit")).toBe(0);
  });

  test("a plan that differs on a branch neither replaces nor escapes the project's", async ({
    scratch,
    expect,
  }) => {
    const project = await withWorktrees(scratch(files));
    expect(await outcome(project, "run", agentInA)).toBe("PLAN_NOT_AUTHORIZED");

    await sh(project, approve);
    project.write({ "../a/proviso.yaml": lax, "../b/proviso.yaml": lax });
    expect(await outcome(project, "run", agentInA)).toBe("PLAN_NOT_AUTHORIZED");
    expect(await outcome(project, "run", inA)).toBe(0);

    expect(await outcome(project, "run", agentInA)).toBe(0);
    expect(await outcome(project, "run", agentInB)).toBe("PLAN_NOT_AUTHORIZED");
    expect(await outcome(project, "authorize", "push")).toBe(0);

    await sh(project.write({ "proviso.yaml": lax }), "proviso run");
    expect(await outcome(project, "run", agentInB)).toBe(0);
    await sh(project, "git -C ../b checkout -q proviso.yaml");
    expect(await outcome(project, "run", agentInB)).toBe("PLAN_NOT_AUTHORIZED");
  });

  test("an approval holds after a fast-forward merge, and a rejection everywhere", async ({
    scratch,
    expect,
  }) => {
    const project = await withWorktrees(scratch(files));
    await sh(project, `echo two > a.txt && git commit -qam two && ${approve}`, inA);
    await sh(project, "git merge -q --ff-only a && git worktree remove ../a");

    expect(await outcome(project, "run", { env: agent })).toBe(0);
    expect(await outcome(project, "authorize", "push", "--rev", "HEAD")).toBe(0);

    await sh(project, "git merge -q --ff-only a && proviso run && proviso reject review -m no; true", {
      cwd: "../b",
    });
    expect((await project.run("authorize", "push", "--json")).json.explanation).toContain("rejected");
  });

  test("a run follows a moved worktree, and not a new one of the same name", async ({ scratch, expect }) => {
    const project = await withWorktrees(scratch(files));
    const run = await start(project, inA);

    await sh(project, "git worktree move ../a ../moved");
    expect(await outcome(project, "approve", "review", "--run", run)).toBe(0);
    expect((await project.run("status", "--json", { cwd: "../moved" })).json.run).toBe(run);

    await sh(project, "git worktree remove ../moved && git worktree add -q ../a a");
    expect(await outcome(project, "status", inA)).toBe("RUN_NOT_FOUND");
    for (const args of [["resume"], ["authorize", "push"], ["approve", "review"]])
      expect(await outcome(project, ...args, "--run", run, inA)).toBe("RUN_ELSEWHERE");
    expect((await project.run("status", "--run", run)).stdout).toContain("the worktree a, which is gone");
    expect((await project.run("cancel", "--run", run, "--json")).json.status).toBe("cancelled");
  });

  test("an effect in doubt stops every worktree, also once its own is removed", async ({
    scratch,
    expect,
  }) => {
    const killed = { ...deploy, run: 'test -e "$HOME/once" || { touch "$HOME/once"; kill -9 $PPID; }' };
    const project = await withWorktrees(
      scratch({ ...files, "proviso.yaml": { ...lax, steps: [...lax.steps, killed] } }),
    );
    await project.run("run", inA);
    await sh(project, "git worktree remove --force ../a");

    expect(await outcome(project, "run", agentInB)).toBe("RUN_UNCERTAIN");
    const [{ run }] = (await project.run("runs", "--all", "--json")).json.runs;
    await project.run("resolve", "deploy", "retry", "--run", run);
    expect(await outcome(project, "run", agentInB)).toBe(0);
  });

  test("a server decides and drives another worktree's run in that worktree", async ({ scratch, expect }) => {
    const steps = [...workflow.steps, deploy];
    const project = await withWorktrees(scratch({ ...files, "proviso.yaml": { ...workflow, steps } }));
    const run = await start(project.write({ "../a/a.txt": "from a\n" }), inA);
    const server = await Server.start(project, { withWorker: backEnd === "PostgreSQL" });
    const env = { PROVISO_SERVER: server.url, PROVISO_TOKEN: await server.makeToken({ actor: "human" }) };

    expect((await project.run("runs", "--all", "--json", { env })).json.runs).toMatchObject([{ run }]);
    expect((await project.run("diff", "review", "--run", run, { env })).stdout).toContain("+from a");
    await project.run("approve", "review", "--run", run, { env });

    await until(() => project.exists("../a/where"));
    expect(project.read("../home/deployed")).toBe("from a\n");
  });

  test("a day's budget is spent by all worktrees together", async ({ scratch, expect }) => {
    await clearOfMidnight();
    const budgets = { llm: { max: "1.00", currency: "USD", scope: "day" } };
    const project = await withWorktrees(
      scratch({ "proviso.yaml": { name: "costly", budgets, steps: [spender("ask", "0.60")] } }),
    );
    await project.run("run", inA);

    expect((await project.run("run", "--json", agentInB)).json.waiting).toMatchObject([{ for: "budget" }]);
  });

  test("a lock is held across worktrees", async ({ scratch, expect }) => {
    const step = { id: "use", lock: "port", run: 'mkdir "$HOME/port" && sleep 0.7 && rmdir "$HOME/port"' };
    const project = await withWorktrees(scratch({ "proviso.yaml": { name: "locked", steps: [step] } }));

    expect(await Promise.all(["../a", "../b"].map((cwd) => outcome(project, "run", { cwd })))).toEqual([
      0, 0,
    ]);
  });
});

describe.concurrent("the one store", () => {
  const inFolder = (folder: string): Files => ({
    [`${folder}/proviso.yaml`]: lax,
    [`${folder}/a.txt`]: "one",
  });

  test("serves a subfolder's project, even if the main checkout lacks it", async ({ scratch, expect }) => {
    const project = await repository(scratch({ "b.txt": "b" }));
    await sh(project, "git worktree add -q ../a");
    await sh(
      project.write(inFolder("../a/app")),
      "git add . && git commit -qm app && git worktree add -q ../b",
      inA,
    );

    expect(await outcome(project, "run", { cwd: "../a/app" })).toBe(0);
    await sh(project, "git worktree remove ../a && git clean -xdf");
    expect(await outcome(project, "run", { cwd: "../b/app", env: agent })).toBe(0);
    expect(await sh(project, "git status --short")).toBe("");
  });

  test("is in a bare repository, whose default branch sets the project's plan", async ({
    scratch,
    expect,
  }) => {
    const project = await repository(scratch(files));
    await sh(
      project,
      "git clone -q --bare . ../bare && cd ../bare && git worktree add -q ../a main && git worktree add -q ../b",
    );
    await start(project, { cwd: "../b" });
    await sh(project.write({ "../a/proviso.yaml": lax }), "proviso run", inA);

    expect(await outcome(project, "run", agentInB)).toBe("PLAN_NOT_AUTHORIZED");
    await sh(project.write({ "../b/proviso.yaml": lax }), "git -C ../bare worktree remove --force ../a");
    expect(await outcome(project, "run", agentInB)).toBe(0);
    expect((await project.run("audit", "--json", agentInB)).json).toMatchObject({ ok: true, journals: 4 });
  });

  test.for([
    ["a separate git directory", "project", "git init -q --separate-git-dir ../elsewhere"],
    [
      "a submodule",
      "outer/inner",
      "git init -q ../outer && git -C ../outer -c protocol.file.allow=always submodule -q add ../project inner",
    ],
  ] as const)("is found from the worktree of %s", async ([, folder, script], { scratch, expect }) => {
    const project = await repository(scratch(files));
    const main = { cwd: `../${folder}` };
    await sh(project, script);
    const run = await start(project, main);
    await sh(project, `git worktree add -q ${project.path("../a")}`, main);

    expect(await outcome(project, "approve", "review", "--run", run, inA)).toBe(0);
    expect(await outcome(project, "run", agentInA)).toBe(0);
  });

  test.for(["**", "git:."])("a nested worktree is no subject of %s", async (bind, { scratch, expect }) => {
    const steps = [{ id: "tests", run: "true", gate: { binds: [bind], grants: ["push"] } }];
    const project = await repository(scratch({ "proviso.yaml": { name: "all", steps } }));
    await sh(
      project,
      "proviso run && git worktree add -q .claude/worktrees/x && git worktree add -q trees/y",
    );
    expect(await outcome(project, "authorize", "push")).toBe(0);

    await sh(project, "git init -q other && echo text > other/file");
    expect((await project.run("authorize", "push", "--json")).json.explanation).toContain("other/file");
  });
});
