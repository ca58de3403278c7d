import { describe } from "vitest";
import { type Files, type Scratch, test, until } from "../support/project.ts";
import { runsOf } from "../support/served-runs.ts";
import { Server } from "../support/server.ts";
import { down, enter, hasTerminal, onTerminal } from "../support/terminal.ts";

const workflow = (...binds: string[]) => ({ name: "w", steps: [{ id: "review", gate: { binds } }] });
const numbered = (word: string, count = 20) =>
  Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join("");

async function shell(project: Scratch, script: string): Promise<string> {
  const { code, stdout, stderr } = await project.exec(["sh", "-ec", script]);
  if (code !== 0) throw new Error(stderr);

  return stdout.trim();
}

const commit = "git add -A; git commit -qm";

/** The files are on origin/main, and the branch `work` is checked out. */
async function publish(project: Scratch, files: Files = {}): Promise<Scratch> {
  project.write({ "proviso.yaml": workflow("git:."), "a.txt": "one\n", "same.txt": "same\n", ...files });
  await shell(
    project,
    `git init -qb main; ${commit} start; git init -q --bare ../remote.git
    git remote add origin ../remote.git; git push -qu origin main; git switch -qc work`,
  );

  return project;
}

const diff = async (project: Scratch, ...args: string[]) =>
  (await project.run("diff", "review", "--json", ...args)).json;
const print = async (project: Scratch, ...args: string[]) =>
  (await project.run("diff", "review", ...args)).stdout;
const listChanges = ({ changes }) => changes.map(({ change, key }) => `${change} ${key}`);

test.concurrent("committed and uncommitted work is shown against the merge base", async ({
  scratch,
  expect,
}) => {
  const project = await publish(scratch(), {
    "proviso.yaml": workflow("git:.", "out"),
    ".gitignore": "out\n",
  });
  const base = await shell(project, "git rev-parse HEAD");
  await shell(
    project,
    `git switch -q main; echo theirs > theirs.txt; ${commit} theirs; git push -q; git switch -q work
    echo two > a.txt; ${commit} 'Say two'; echo new > b.txt; echo built > out`,
  );
  await project.run("run");

  const view = await diff(project);
  expect(listChanges(view)).toEqual(["changed a.txt", "added b.txt", "added out"]);
  expect(view).toMatchObject({
    against: "base",
    base: { ref: "origin/main", source: "remote_default", commit: base },
    commits: [{ subject: "Say two", author: "tester" }],
    changed_since_decision: null,
    unchanged: 3,
  });
  expect(view.changes[0].patch).toBe("@@ -1,1 +1,1 @@\n-one\n+two\n");
  expect(listChanges(await diff(project, "--base", "HEAD"))).toEqual(["added b.txt", "added out"]);
  expect((await diff(project, "--all")).changes).toHaveLength(6);
  expect((await diff(project, "--since-last")).error.code).toBe("USAGE");

  await project.run("request-changes", "review", "-m", "more");
  await shell(project, `echo newer > b.txt; ${commit} more`);

  expect(await print(project)).toMatch(
    /2 commits not on origin\/main\n.*3 subjects changed against origin\/main.*1 subject changed since the last decision.*--since-last/s,
  );
  expect((await diff(project, "--since-last")).changes).toMatchObject([
    { key: "b.txt", patch: "@@ -1,1 +1,1 @@\n-new\n+newer\n" },
  ]);
});

test.concurrent("once the work is out, the last decision is compared with", async ({ scratch, expect }) => {
  const project = await publish(scratch());
  await project.run("run");
  expect(await print(project)).toMatch(/Nothing changed against origin\/main.*3 unchanged subjects.*--all/s);

  await project.run("approve", "review");
  await shell(project, `echo two > a.txt; ${commit} two; git push -qu origin work`);

  expect(await diff(project)).toMatchObject({
    against: "decision",
    changes: [{ key: "a.txt" }],
    commits: [],
  });
});

test.concurrent.for([
  ["no repository", "true", 0],
  ["no commits", "git init -qb main", 0],
  ["main with no remote", `git init -qb main; ${commit} one`, 1],
  ["a detached HEAD at a local main", `git init -qb main; ${commit} one; git switch -q --detach`, 0],
  ["a remote that has nothing", `git init -qb main; ${commit} one; git remote add origin ../none`, 1],
] as const)("with %s nothing is out, so all is new", async ([, script, commits], { scratch, expect }) => {
  const project = scratch({ "proviso.yaml": workflow("a.txt"), "a.txt": "one\n" });
  await shell(project, script);
  await project.run("run");

  expect(await diff(project)).toMatchObject({
    against: "nothing",
    changes: [{ key: "a.txt", change: "added" }],
    commit_count: commits,
  });
});

test.concurrent("a shallow clone without the merge base shows all, and says why", async ({
  scratch,
  expect,
}) => {
  const project = await publish(scratch());
  await shell(
    project,
    `echo two > a.txt; ${commit} two; git push -q origin work
    git clone -q --depth=1 --no-single-branch -b work "file://$PWD/../remote.git" ../shallow
    git -C ../shallow branch --unset-upstream`,
  );
  await project.run("-C", "../shallow", "run");

  expect(await print(project, "-C", "../shallow")).toMatch(
    /added same.txt.*shared with origin\/main.*--unshallow/s,
  );
});

test.concurrent("line ends that a checkout would convert are no change", async ({ scratch, expect }) => {
  const project = await publish(scratch(), { ".gitattributes": "*.txt eol=crlf\n" });
  project.write({ "b.js": "new\n" });
  await project.run("run");

  expect(listChanges(await diff(project))).toEqual(["added b.js"]);
});

test.concurrent("other line ends throughout a file are a note, so that its edits show", async ({
  scratch,
  expect,
}) => {
  const project = await publish(scratch(), { "a.txt": "1\n2\n", "mixed.txt": "1\n2\n" });
  project.write({ "a.txt": "1\r\ntwo\r\n", "mixed.txt": "1\n2\r\n", "same.txt": "same\r\n" });
  await project.run("run");

  const note = "line ends: CRLF in place of LF";
  expect((await diff(project)).changes).toMatchObject([
    { key: "a.txt", patch: "@@ -1,2 +1,2 @@\n 1\n-2\n+two\n", note },
    { key: "mixed.txt", patch: "@@ -1,2 +1,2 @@\n 1\n-2\n+2\r\n", note: null },
    { key: "same.txt", patch: null, note },
  ]);
});

test.concurrent("renames, modes and links are named", async ({ scratch, expect }) => {
  const project = await publish(scratch(), {
    "moved.txt": numbered("moved"),
    "edited.sh": `#!/bin/sh\n${numbered("echo")}`,
    "gone.txt": numbered("gone"),
    empty: "",
  });
  await shell(
    project,
    `ln -s same.txt old-link; ${commit} link; git push -q origin HEAD:main
    mkdir lib; mv moved.txt lib; mv edited.sh lib/run.sh; echo end >> lib/run.sh; chmod -x lib/run.sh
    mv empty blank; rm gone.txt old-link; seq 20 > other.txt; chmod +x a.txt; ln -s same.txt link; ${commit} move`,
  );
  await project.run("run");

  expect((await print(project, "--stat")).split("\n\n")[2]?.split("\n")).toEqual([
    "changed         a.txt (mode: now executable)",
    "added           blank (it is empty)",
    "removed         empty (it is empty)",
    "removed  +0 -20 gone.txt",
    "renamed         moved.txt -> lib/moved.txt",
    "renamed  +1  -0 edited.sh -> lib/run.sh (mode: no longer executable)",
    "added    +1  -0 link (link: to same.txt)",
    "removed  +0  -1 old-link (link: no longer to same.txt)",
    "added   +20  -0 other.txt",
  ]);
});

test.concurrent("only what the base marks as generated is folded, from a subfolder too", async ({
  scratch,
  expect,
}) => {
  const project = await publish(scratch(), {
    ".gitattributes": "app/gen/** linguist-generated\n*.min.js -diff\nuv.lock -linguist-generated\n",
    "app/proviso.yaml": workflow("git:."),
    "app/moved.js": numbered("moved"),
  });
  project.write({
    "app/.gitattributes": "sly.js linguist-generated\ngen/mine.js linguist-generated=false\n",
    ".git/info/attributes": "* linguist-generated\n",
  });
  await shell(
    project,
    `cd app; mkdir gen; mv moved.js gen; echo extra >> gen/moved.js
    for name in gen/api.js gen/mine.js a.min.js sly.js yarn.lock uv.lock; do echo "text of $name" > $name; done
    ${commit} generate`,
  );
  await project.run("-C", "app", "run");
  const folded = async (...args: string[]) =>
    (await diff(project, "-C", "app", ...args)).changes.filter(({ patch }) => patch === null);

  expect(await folded()).toMatchObject([
    { key: "a.min.js", folded: "generated" },
    { key: "gen/api.js", folded: "generated", lines: { added: 1, removed: 0 } },
    { key: "yarn.lock", folded: "lock_file" },
  ]);
  expect(await print(project, "-C", "app")).toMatch(/folded, as it is a lock file: \+1 -0.*--unfold/s);
  expect(await folded("--unfold")).toEqual([]);
  expect(await folded("yarn.lock")).toEqual([]);
});

test.concurrent("a server filters as the project does, and counts what is hidden", async ({
  scratch,
  expect,
}) => {
  const project = await publish(scratch(), { ".env": numbered("PASSWORD=hunter2") });
  project.write({
    "src/a,b.js": "1\n",
    "src/deep/c.js": "2\n",
    "[id].md": "3\n",
    "d.md": "4\n",
    "e.css": "5\n",
  });
  await shell(project, `mv .env notes; echo more >> notes; ${commit} 'Use ghp_${"a".repeat(36)}'`);
  const { run } = (await project.run("run", "--json")).json;
  const server = await Server.start(project);
  const env = { PROVISO_SERVER: server.url, PROVISO_TOKEN: server.token };
  const ask = async (...args: string[]) => (await project.run("diff", "review", ...args, { env })).stdout;

  const filter = ["./src/", "*.css", "--stat", "--base", "main"];
  const view = JSON.parse(await ask(...filter, "--json"));
  expect(listChanges(view)).toEqual(["added e.css", "added src/a,b.js", "added src/deep/c.js"]);
  expect(view.changes).toEqual((await diff(project, ...filter)).changes);
  expect(listChanges(await diff(project, "-C", "src", "deep"))).toEqual(["added src/deep/c.js"]);
  expect(view.digest).toBe((await diff(project)).digest);
  expect(await ask("[id].md")).toMatch(
    /added \[id\].md.*The paths hide 4 changes, which a decision covers too/s,
  );

  const runs = runsOf(server, server.token);
  const { subjects } = (await runs.get(`/${run}/gates/review/review`)).json;
  const { change, ...named } = subjects.find(({ key }) => key === "notes");
  const patch = await runs.get(`/${run}/gates/review/patch?${new URLSearchParams(named)}`);

  expect([change, patch.json.note]).toEqual(["renamed", expect.stringContaining("named like a credential")]);
  expect(await ask()).not.toMatch(/hunter2|ghp_/);
});

test.concurrent("file names, commit subjects and a base stay text", async ({ scratch, expect }) => {
  const project = await publish(scratch());
  project.write({
    "-x\n\x1b[2Jremoved a": "1\n",
    ":(top)$(touch ran)": "2\n",
    "../subject": "a\x1b[2J\rb \u202ec\n",
  });
  await shell(project, "git add -A; git commit -qF ../subject");
  await project.run("run");

  for (const flags of [[], ["--stat"]]) {
    const text = await print(project, ...flags);

    expect(text).toContain("a<ESC>[2J<CR>b <U+202E>c (tester)");
    expect(text).toContain("-x<LF><ESC>[2Jremoved a");
    expect(text).toContain(":(top)$(touch ran)");
  }
  expect((await diff(project, "--base=--output=ran")).error.code).toBe("REVISION_NOT_FOUND");
  expect(project.exists("ran")).toBe(false);
});

test.concurrent("hundreds of changed and moved files are all shown", async ({ scratch, expect }) => {
  const many = (folder: string, last: string) =>
    Object.fromEntries(
      Array.from({ length: 150 }, (_, n) => [
        `${folder}/${n}`,
        `${numbered(`${folder[0]}${n}`, 5)}${last}\n`,
      ]),
    );
  const project = await publish(scratch(), { ...many("edited", "old"), ...many("moved", "old") });
  project.remove("moved");
  project.write({ ...many("edited", "new"), ...many("more", "new") });
  await project.run("run");

  const { changes } = await diff(project);
  expect(changes.filter(({ patch }) => patch.endsWith("-old\n+new\n"))).toHaveLength(300);
  expect(changes.filter(({ key, from }) => from === key.replace("more", "moved"))).toHaveLength(150);
});

describe.skipIf(!hasTerminal).concurrent("on a terminal (needs python3 for its pty)", () => {
  test.for([
    ["goes through the pager", [], { PAGER: "cat > ../paged" }, true],
    ["is printed with --no-pager", ["--no-pager"], { PAGER: "cat > ../paged" }, false],
    ["is printed for an agent", [], { PAGER: "cat > ../paged", CLAUDECODE: "1" }, false],
    ["is printed if the pager is missing", [], { PROVISO_PAGER: "no-such-pager" }, false],
  ] as const)("a long change %s", async ([, flags, env, isPaged], { scratch, expect, onTestFinished }) => {
    const project = scratch({ "proviso.yaml": workflow("a.txt"), "a.txt": numbered("line", 40) });
    await project.run("run");

    const terminal = onTerminal(project, { onTestFinished }, ["diff", "review", ...flags], env);
    expect(await terminal.code).toBe(0);

    expect(terminal.screen()).toContain("1 subject to decide on");
    expect(terminal.screen().includes("+line 39")).toBe(!isPaged);
    expect(project.lines("../paged").join().includes("+line 39")).toBe(isPaged);
  });

  test("the prompt offers the change since the last decision, and the folded files", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const project = await publish(scratch());
    await shell(project, `echo left-pad > yarn.lock; echo two > a.txt; ${commit} two`);
    await project.run("run");
    await project.run("request-changes", "review", "-m", "more");
    await shell(project, `echo three > a.txt; ${commit} three`);

    const terminal = onTerminal(project, { onTestFinished }, ["review"]);
    const choose = async (position: number) => terminal.type(down.repeat(position) + enter);
    const isAskedAfter = (text: string) => until(() => terminal.screen().split(text)[1]?.includes("Later"));

    await isAskedAfter("-one");
    expect(terminal.screen()).not.toMatch(/-two|left-pad/);
    await choose(4);
    await isAskedAfter("-two");
    await choose(5);
    await isAskedAfter("+left-pad");
    await choose(1);

    expect(await terminal.code).toBe(0);
    expect((await diff(project)).since.decision).toBe("approved");
  });
});
