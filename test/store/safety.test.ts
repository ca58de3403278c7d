import { chmodSync, cpSync, lstatSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { library, type Scratch, test } from "../support/project.ts";

const postgres = usePostgres();
const agent = { env: { CLAUDECODE: "1" } };
const check = { id: "tests", run: "true", gate: { binds: ["a.txt"], grants: ["push"] } };
const files = { "a.txt": "a", "proviso.yaml": { name: "plain", steps: [check] } };
const inFolder = (folder) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

async function sh(project: Scratch, script: string): Promise<string> {
  const { code, stdout, stderr } = await project.exec(["sh", "-ec", script]);
  if (code !== 0) throw new Error(`${script} exited ${code}: ${stderr}`);

  return stdout;
}

async function committed(project: Scratch): Promise<Scratch> {
  await sh(project, "git init -q; git add -A; git commit -qm first");
  return project;
}

/** The code of the error, or else the exit code. */
async function outcome(project: Scratch, ...args: Parameters<Scratch["run"]>) {
  const { json, code } = await project.run(...args, "--json");
  return json?.error?.code ?? code;
}

function guard(project: Scratch, command: string) {
  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command } });
  return project.run("hook", "guard", { input });
}

const unseenByGit = "git add -A; git status --porcelain";

describe.concurrent("git", () => {
  test.for(["clean -xdf", "clean -Xdf", "clean -dff", "stash --all"])(
    "%s leaves the store, which git neither shows nor adds",
    async (command, { scratch, expect }) => {
      const project = await committed(scratch(files));
      await project.run("run");

      expect((await guard(project, `git ${command}`)).code).toBe(0);
      await sh(project, `git ${command}`);

      expect(await outcome(project, "authorize", "push")).toBe(0);
      expect(await sh(project, unseenByGit)).toBe("");
    },
  );

  test("leaves a store of format 1 once any command has opened it", async ({ scratch, expect }) => {
    const project = await committed(scratch(files));
    const old = join(import.meta.dirname, "../fixtures/stores/sqlite-1.1/project/.proviso");
    cpSync(old, project.path(".proviso"), { recursive: true });

    const before = await project.run("export");
    await sh(project, "git clean -xdf");

    expect(await project.run("export")).toMatchObject({ code: 0, stdout: before.stdout });
    expect(await sh(project, unseenByGit)).toBe("");
  });

  test("leaves a store that was made before git init", async ({ scratch, expect }) => {
    const project = scratch(files);
    await project.run("run");
    await sh(await committed(project), "git clean -xdf");

    expect(await sh(project, "git ls-files")).toBe("a.txt\nproviso.yaml\n");
    expect(await outcome(project, "authorize", "push")).toBe(0);
    expect(lstatSync(project.path(".proviso/.git")).isDirectory()).toBe(true);
    expect(await sh(project, unseenByGit)).toBe("");
  });

  test("can be started after the first run, and a project can be moved", async ({ scratch, expect }) => {
    const project = scratch(inFolder("one"));
    await project.run("run", { cwd: "one" });
    await committed(project);
    await project.run("status", { cwd: "one" });

    await sh(project, "mv one two; git add -A; git commit -qm moved; git clean -xdf");

    expect(await sh(project, "git ls-files")).toBe("two/a.txt\ntwo/proviso.yaml\n");
    expect(await outcome(project, "authorize", "push", { cwd: "two" })).toBe(0);
  });

  test("still ignores the store when a .gitignore overrules the exclusion, and the guard then keeps it", async ({
    scratch,
    expect,
  }) => {
    const project = await committed(scratch(files));
    await project.run("run");
    project.write({ ".gitignore": "!*/\n" });
    await project.run("run");

    expect(await sh(project, unseenByGit)).toBe("A  .gitignore\n");
    expect((await guard(project, "git clean -xdf")).code).toBe(2);
  });
});

describe.concurrent("a store that is gone", () => {
  async function lost(project: Scratch): Promise<Scratch> {
    await sh(await committed(project), "proviso run; git clean -xdff");
    return project;
  }

  test("is reported by commands and hooks, and no agent starts afresh", async ({ scratch, expect }) => {
    const project = await lost(scratch(files));
    const pushed = `main ${"1".repeat(40)} main ${"0".repeat(40)}\n`;
    const said = { stderr: expect.stringContaining("STORE_LOST") };

    for (const args of [["status"], ["runs"], ["audit"], ["resume"], ["authorize", "push"]])
      expect(await outcome(project, ...args)).toBe("STORE_LOST");
    expect(await guard(project, "git push")).toMatchObject({ code: 2, ...said });
    expect(await project.run("hook", "pre-push", { input: pushed })).toMatchObject({ code: 1, ...said });
    expect(await project.run("hook", "stop", { input: "{}" })).toMatchObject({ code: 1, ...said });

    expect(await outcome(project, "run", agent)).toBe("STORE_LOST");
    expect(await outcome(project, "run", { env: { ...agent.env, CI: "true" } })).toBe("STORE_LOST");
    expect(project.exists(".proviso")).toBe(false);
  });

  test.for([{}, { CI: "true" }])(
    "is replaced, with one warning, by a run under %j",
    async (env, { scratch, expect }) => {
      const project = await lost(scratch(files));

      expect(await project.run("run", { env })).toMatchObject({
        code: 0,
        stderr: expect.stringMatching(/^Warning: .* are gone\. Starting afresh/),
      });
      expect(await project.run("run", agent)).toMatchObject({ code: 0, stderr: "" });
    },
  );

  test("is reported through the library, whose new start warns", async ({ scratch, expect }) => {
    const project = await lost(scratch(files));
    const program = `const project = await (await import(${JSON.stringify(library)})).open();
      console.log(await project.authorize("push").catch((error) => error.code), (await project.run()).status);
      await project.close();`;

    expect(await project.exec([process.execPath, "--input-type=module", "-e", program])).toMatchObject({
      stdout: "STORE_LOST succeeded\n",
      stderr: expect.stringContaining("Starting afresh"),
    });
  });

  test("stops the run that removed it, before the next effect", async ({ scratch, expect }) => {
    const steps = [
      { id: "tidy", run: "rm .proviso/proviso.db*" },
      { id: "pay", run: "touch paid" },
    ];
    const project = scratch({ "proviso.yaml": { name: "careless", steps } });

    expect([await outcome(project, "run"), project.exists("paid")]).toEqual(["STORE_LOST", false]);
  });

  test("concerns its own project alone, and the one above does not answer for it", async ({
    scratch,
    expect,
  }) => {
    const inner = { "inner/a.txt": "a", "inner/other.yaml": files["proviso.yaml"] };
    const project = await committed(scratch({ ...files, ...inner, ...inFolder("new") }));
    await sh(project, "proviso run; proviso run inner/other.yaml; rm -r inner/.proviso");

    expect(await outcome(project, "authorize", "push", { cwd: "inner" })).toBe("STORE_LOST");
    expect(await outcome(project, "authorize", "push")).toBe(0);
    expect(await outcome(project, "run", { ...agent, cwd: "new" })).toBe(0);
  });

  test("is missed in a moved or copied repository, but not in a clone", async ({ scratch, expect }) => {
    const project = await lost(scratch(files));
    await sh(project, "cp -r . ../copy; git clone -q . ../clone");
    renameSync(project.dir, join(project.root, "moved"));

    const outcomes = ["copy", "moved", "clone"].map((name) =>
      outcome(project, "run", { ...agent, cwd: `../${name}` }),
    );

    expect(await Promise.all(outcomes)).toEqual(["STORE_LOST", "STORE_LOST", 0]);
  });

  test("is missed in a linked worktree too", async ({ scratch, expect }) => {
    const project = await lost(scratch(files));
    await sh(project, "git worktree add -q --detach ../linked");

    expect(await outcome(project, "run", { ...agent, cwd: "../linked" })).toBe("STORE_LOST");
  });

  test("cannot be brought about or hidden past the guard", async ({ scratch, expect }) => {
    const project = await committed(scratch(files));
    await project.run("run");

    for (const command of ["git clean -xdff", "rm -r .git/proviso", "rm .git/proviso/*"])
      expect((await guard(project, command)).code).toBe(2);
  });
});

describe.skipIf(noPostgres).concurrent("a project whose records are in PostgreSQL", () => {
  const database = async () => ({ env: { PROVISO_DATABASE_URL: await postgres.database() } });

  test("refuses a shell without the URL, until a person removes the files that it names", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(files);
    await project.run("run", await database());

    for (const args of [["run"], ["status"], ["authorize", "push"]])
      expect(await outcome(project, ...args)).toBe("STORE_URL_MISSING");
    expect((await guard(project, "git push")).code).toBe(2);
    expect(project.exists(".proviso/proviso.db")).toBe(false);

    const { message } = (await project.run("run", "--json")).json.error;
    await project.exec(["rm", "-r", .../remove (.*)\.$/.exec(message)[1].split(" and ")]);
    expect(await outcome(project, "run")).toBe(0);
  });

  test.for([["run"], ["store", "copy"]])(
    "after %s, refuses it in a new worktree, and once the folder is gone",
    async (args, { scratch, expect }) => {
      const project = await committed(scratch(files));
      const there = await database();
      if (args[0] === "store") await project.run("run");
      await project.run(...args, there);
      await sh(project, "git clean -xdff; git worktree add -q --detach ../linked");

      expect(await outcome(project, "run")).toBe("STORE_URL_MISSING");
      expect(await outcome(project, "run", { cwd: "../linked" })).toBe("STORE_URL_MISSING");
      expect(await project.run("run", there)).toMatchObject({ code: 0, stderr: "" });
    },
  );

  test("authorizes nothing from an embedded store that it has left", async ({ scratch, expect }) => {
    const project = scratch(files);
    const there = await database();
    await scratch(files).run("run", there);
    await project.run("run");
    await project.run("run", there);

    expect(await outcome(project, "authorize", "push")).toBe("STORE_URL_MISSING");
  });

  test("lets only a person or CI start afresh in an empty database", async ({ scratch, expect }) => {
    const project = scratch(files);
    await project.run("run", await database());
    const empty = await database();

    expect(await outcome(project, "run", { env: { ...empty.env, ...agent.env } })).toBe("STORE_LOST");
    expect(await project.run("run", empty)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("afresh"),
    });
  });
});

describe.concurrent("only its owner can read", () => {
  const talkative = { id: "talk", run: "seq 100000; ls -lR .proviso > listing" };
  const workflow = { ...files, "proviso.yaml": { name: "plain", steps: [check, talkative] } };

  function openToOthers(project: Scratch): string[] {
    const names = readdirSync(project.path(".proviso"), { recursive: true, encoding: "utf8" });

    return [".", ...names].filter((name) => lstatSync(project.path(`.proviso/${name}`)).mode & 0o077);
  }

  test.for(["run", "token create"])(
    "the store that %s makes under umask 0",
    async (command, { scratch, expect }) => {
      const project = await committed(scratch(workflow));
      await sh(project, `umask 0; proviso ${command}; proviso run; proviso status`);

      expect(openToOthers(project)).toEqual([]);
      // While a step runs, there are also the write-ahead log, its spool and the record of its process.
      expect(project.lines("listing").filter((line) => /^[-d].{3}(?!-{6})/.test(line))).toEqual([]);
    },
  );

  test.skipIf(noPostgres)("the folder beside a database", async ({ scratch, expect }) => {
    const project = scratch(workflow);
    project.env.PROVISO_DATABASE_URL = await postgres.database();
    await sh(project, "umask 0; proviso run");

    expect(openToOthers(project)).toEqual([]);
  });

  test("a store that was open to all, after a mere look, and nothing that it links to changes", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(workflow);
    await sh(project, "proviso run; chmod -R a+rwX .proviso; ln -s ../a.txt .proviso/link");
    chmodSync(project.path("a.txt"), 0o644);
    await project.run("runs");

    expect(openToOthers(project).filter((name) => name !== ".git")).toEqual(["link"]);
    expect(lstatSync(project.path("a.txt")).mode & 0o777).toBe(0o644);
  });
});
