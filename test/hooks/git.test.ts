import { test } from "../support/project.ts";
import { approve, files, repository, sh, workflow } from "./repository.ts";

const push = (project, ...words) => project.exec(["git", "push", "origin", ...words]);

test.concurrent("every pushed ref is judged on its commit", async ({ scratch, expect }) => {
  const project = await repository(scratch(files));
  await sh(project, "proviso hook install git");
  expect((await push(project, "main")).stderr).toContain("Next: proviso run");

  await sh(
    project,
    `git branch old && echo two > a.txt && git commit -qam two && git tag -am v v1 && ${approve}`,
  );
  project.write({ "a.txt": "dirty" });
  expect((await push(project, "main", "old")).stderr).toContain("not authorized for refs/heads/old");
  expect(await sh(project, "git ls-remote origin")).toBe("");

  expect((await push(project, "main", "v1")).code).toBe(0);
});

test.concurrent.for([
  ["shell", '#!/bin/sh -e\n{ basename "$0"; echo "$1"; cat; } > seen\nexit 7\n'],
  [
    "node",
    '#!/usr/bin/env node\nconst fs = require("fs");\nfs.writeFileSync("seen", "pre-push\\n" + process.argv[2] + "\\n" + fs.readFileSync(0));\nprocess.exit(7);\n',
  ],
])(
  "an existing %s hook under core.hooksPath still decides, and is restored",
  async ([, script], { scratch, expect }) => {
    const project = await repository(scratch({ ...files, "my hooks/pre-push": script }));
    await sh(project, `git config core.hooksPath 'my hooks' && proviso hook install git && ${approve}`);
    expect((await project.run("hook", "install", "git", "--json")).json.hooks).toMatchObject([
      { changed: false },
    ]);

    expect((await push(project, "main")).code).toBe(1);
    expect(project.read("seen")).toMatch(/^pre-push\norigin\nrefs\/heads\/main \w+ refs\/heads\/main 0+\n$/);

    await sh(project, "proviso hook uninstall git");
    expect(await sh(project, "git status --short")).toBe("?? seen\n");
  },
);

test.concurrent("a subfolder's project is judged in each worktree, by its guard's operation", async ({
  scratch,
  expect,
}) => {
  const cwd = `é it's "a" $b`;
  const renamed = JSON.parse(JSON.stringify(workflow).replaceAll('"push"', '"ship"'));
  const project = await repository(scratch({ [`${cwd}/proviso.yaml`]: renamed, [`${cwd}/a.txt`]: "one" }));
  await sh(project, "git worktree add -q ../tree");
  await sh(project, `proviso hook install git && ${approve}`, { cwd: `../tree/${cwd}` });

  expect((await push(project, "main")).stderr).toContain("ship is not authorized");
  expect((await project.exec(["git", "push", "origin", "tree"], { cwd: "../tree" })).code).toBe(0);

  await sh(project, "proviso hook uninstall", { cwd });
  expect(project.exists(".git/hooks/pre-push")).toBe(false);
});

test.concurrent("what init writes guards a push, even with proviso off the PATH", async ({
  scratch,
  expect,
}) => {
  const project = scratch({ "a.txt": "one" });
  await sh(project, "git init -qb main && proviso init && proviso hook install git");
  await sh(await repository(project), approve);
  const env = { PATH: "/usr/bin:/bin" };

  expect(project.read("proviso.yaml")).toContain("match: git push");
  expect((await project.exec(["git", "push", "origin", "main"], { env })).code).toBe(0);

  await sh(project, "echo two > a.txt && git commit -qam two");
  expect((await project.exec(["git", "push", "origin", "main"], { env })).code).toBe(1);
});

test.concurrent("a hooks folder that all repositories share is refused", async ({ scratch, expect }) => {
  const project = await repository(scratch(files));
  await sh(project, "git config --global core.hooksPath '~/hooks'");

  expect((await project.run("hook", "install", "git", "--json")).json.error.code).toBe("HOOK_NOT_INSTALLED");
});
