import { savedFiles } from "../support/manual.ts";
import { test } from "../support/project.ts";
import { approve, bash, files, repository, sh, tool, workflow } from "./repository.ts";

const silent = { code: 0, stdout: "", stderr: "" };

test.concurrent("the documented example refuses a push with advice until it is approved", async ({
  scratch,
  expect,
}) => {
  const project = await repository(
    scratch({
      ...savedFiles("docs/guides/guard-a-coding-agent.md"),
      "package.json": '{"scripts":{"test":"true"}}',
    }),
  );

  expect(await bash(project, "ls")).toMatchObject(silent);
  expect(await bash(project, "git push")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Next: proviso run"),
  });
  expect(project.exists(".proviso")).toBe(false);
  expect((await tool(project, "Monitor", { command: "git push" })).code).toBe(2);

  await project.run("run");
  expect((await bash(project, "git  -C . push")).stderr).toContain("ask a person to run: proviso review");

  await project.run("approve", "review");
  expect(await bash(project, "git status && git push -u origin main 2>&1 | tail -1")).toMatchObject(silent);
});

test.concurrent("a push is judged on the commits that the command names", async ({ scratch, expect }) => {
  const project = await repository(scratch(files));
  await sh(project, `git branch old && echo two > a.txt && ${approve}`);
  expect((await bash(project, "git push")).stderr).toContain("this commit differs");
  for (const first of ["commit -am two", "fetch . old:other"]) {
    expect((await bash(project, `git ${first} && git push`)).stderr).toContain("push separately");
  }

  await sh(project, "git commit -qam two && echo dirty > a.txt");
  expect(await bash(project, "git push origin +HEAD:old")).toMatchObject(silent);
  for (const rest of ["origin main old", "--all", "origin $BRANCH", "origin absent"]) {
    expect((await bash(project, `git push ${rest}`)).code, rest).toBe(2);
  }

  await sh(project, "git config push.default matching");
  expect((await bash(project, "git push")).stderr).toContain("push.default matching");
});

test.concurrent("only a person's run of the same workflow removes a guard", async ({ scratch, expect }) => {
  const bare = { ...workflow, guards: [] };
  const other = { name: "other", steps: [{ id: "a", run: "true" }] };
  const project = await repository(scratch({ ...files, "other.yaml": other, "bare.yaml": bare }));
  const blocked = async () => (await bash(project, "git push")).code === 2;

  await project.run("run", "other.yaml");
  expect(await blocked()).toBe(true);

  await sh(project, "proviso run bare.yaml; proviso run; cp bare.yaml proviso.yaml; proviso run other.yaml");
  expect(await blocked()).toBe(true);

  expect((await project.run("run", { env: { CLAUDECODE: "1" } })).code).toBe(1);
  expect(await blocked()).toBe(true);

  await project.run("run");
  expect(await blocked()).toBe(false);
});

test.concurrent("tool fits the whole name, and match the path or else the input", async ({
  scratch,
  expect,
}) => {
  const guards = [
    { tool: "Edit|Write", match: "\\.sql$", operation: "push" },
    { tool: "mcp__db__.*", match: '"env":"live"', operation: "push" },
  ];
  const project = scratch({ ...files, "proviso.yaml": { ...workflow, guards } });
  const results = await Promise.all([
    tool(project, "Edit", { file_path: "a.sql" }),
    tool(project, "Editor", { file_path: "a.sql" }),
    tool(project, "Write", { file_path: "a.md", content: "a.sql" }),
    tool(project, "mcp__db__drop", { env: "live" }),
    tool(project, "mcp__db__drop", { env: "test" }),
  ]);

  expect(results.map(({ code }) => code)).toEqual([2, 0, 0, 2, 0]);
});

test.concurrent("a bad pattern is refused on load, and blocks all but its repair", async ({
  scratch,
  expect,
}) => {
  const guards = [{ tool: "Bash", match: "(?=push)", operation: "push" }];
  const project = scratch({ "proviso.yaml": { ...workflow, guards } });

  expect((await project.run("check", "--json")).json.error.problems).toMatchObject([{ line: 4 }]);
  expect((await bash(project, "ls")).code).toBe(2);
  expect(await tool(project, "Edit", { file_path: "proviso.yaml" })).toMatchObject(silent);
});

test.concurrent("malformed input and a broken journal block", async ({ scratch, expect }) => {
  const project = scratch(files);
  for (const input of ["", "[]", '{"tool_name":"Bash","tool_input":{}}']) {
    expect((await project.run("hook", "guard", { input })).code).toBe(2);
  }

  await project.run("run");
  project.write({ ".proviso/proviso.db": "x".repeat(8192) });
  await sh(project, "rm -f .proviso/proviso.db-*");
  expect(await bash(project, "ls")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("could not judge"),
  });
});

test.concurrent("writes to the records and the settings are denied through links and dots", async ({
  scratch,
  expect,
}) => {
  const project = scratch(files);
  await sh(
    project,
    "proviso run; proviso hook install claude-code; mkdir -p d/e; ln -s .proviso in; ln -s .proviso/new new; ln -s d/e far",
  );

  for (const file_path of ["in/x", "new", "far/../../.claude/settings.json", ".claude/settings.local.json"]) {
    expect((await tool(project, "Write", { file_path })).stderr, file_path).toContain("denied");
  }
  for (const command of [
    "rm -rf .prov*",
    "cd d && echo > ../in/x",
    "mv .claude x",
    "proviso approve review",
  ]) {
    expect((await bash(project, command)).stderr, command).toContain("denied");
  }

  expect(await tool(project, "Read", { file_path: "in/proviso.db" })).toMatchObject(silent);
  expect(
    await bash(project, "ls .proviso > out; rm -rf * d; mv d/a .; touch .claude/notes.md"),
  ).toMatchObject(silent);
});

test.concurrent("the Stop hook hands over stale and failing checks once, and no review", async ({
  scratch,
  expect,
}) => {
  const project = scratch(files);
  const stop = (stop_hook_active = false) =>
    project.run("hook", "stop", { input: JSON.stringify({ stop_hook_active }) });
  expect(await stop()).toMatchObject(silent);

  await project.run("run");
  expect(await stop()).toMatchObject(silent);

  project.write({ "a.txt": "bug" });
  expect((await stop()).json).toEqual({
    decision: "block",
    reason: expect.stringContaining("tests is stale (changed: a.txt)"),
  });
  expect(await stop(true)).toMatchObject(silent);

  await project.run("resume");
  expect((await stop()).json.reason).toMatch(/tests is failing.*proviso log tests.*proviso resume/s);
});
