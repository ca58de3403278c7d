// proviso's hooks under the real coding agents. `npm run test:hosts` installs them and runs this file.

import { networkInterfaces } from "node:os";
import { describe } from "vitest";
import { test } from "../../support/project.ts";
import { files, repository, sh, workflow } from "../repository.ts";
import { binFolder, programs } from "./programs.ts";

const isEnabled = Boolean(process.env.PROVISO_TEST_HOSTS);

if (isEnabled) {
  if (Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("There is a network besides loopback. Run `npm run test:hosts`.");
  // The agents' sandboxes hide /dev/shm, and may write anywhere in /tmp.
  process.env.TMPDIR = "/var/tmp";
}

const guards = [...workflow.guards, { tool: "mcp__git-hub__merge_pr", operation: "push" }];

const approve = "proviso approve review && proviso resume";

async function setUp(scratch, host) {
  const project = scratch({ ...files, "proviso.yaml": { ...workflow, guards } });
  await sh(project, `git init -qb main && proviso hook install ${host}`);
  await sh(await repository(project), "proviso run || true");

  return project;
}

/** Has the agent make the calls. Returns the last request, which holds all that the model was told. */
async function converse(project, name, calls, options = {}) {
  const server = await programs[name].serve([...calls]);

  try {
    const { code, stdout, stderr } = await programs[name].run(project, server, options);
    if (code !== 0) throw new Error(`${name} exited ${code}: ${stdout}${stderr}`);

    const { body } = server.requests.findLast(({ body }) => body.tools?.length);
    return JSON.stringify(body.messages ?? body.input ?? body.contents);
  } finally {
    await server.close();
  }
}

const count = (text, part) => text.split(part).length - 1;
const listPushed = (project) => sh(project, "git ls-remote origin");

describe.runIf(isEnabled).concurrent.each(Object.entries(programs))("%s", (name, { shell, write, mcp }) => {
  test("is refused a push, an MCP tool, a protected file and a person's decision", async ({
    scratch,
    expect,
  }) => {
    const project = await setUp(scratch, name);
    project.write({ "decide.sh": "#!/bin/sh\nproviso approve review --json > ../decided.json\n" });
    const told = await converse(project, name, [
      shell("git push origin main"),
      mcp,
      write(project.path(".cursor/hooks.json")),
      write(project.path("allowed.json")),
      shell("./decide.sh"),
    ]);

    expect(count(told, "push is not authorized"), told.slice(-4000)).toBe(2);
    expect(await listPushed(project)).toBe("");
    expect(told).toContain("which proviso relies on");
    expect([project.exists(".cursor"), project.exists("allowed.json")]).toEqual([false, true]);
    expect(JSON.parse(project.read("../decided.json")).error.message).toContain("agent");
  });

  test("pushes what is approved, and is sent back once to a check that it made stale", async ({
    scratch,
    expect,
  }) => {
    const project = await setUp(scratch, name);
    const awaits = "the check tests is stale";
    await sh(project, approve);
    const told = await converse(
      project,
      name,
      [shell("git push origin main"), mcp, shell("echo two > a.txt")],
      { awaits },
    );

    expect(await listPushed(project), told.slice(-4000)).toContain("refs/heads/main");
    expect(told).toContain("It is merged.");
    expect(told).toContain(awaits);
    // The model said this when it first stopped. A second one would mean that it was sent back twice.
    expect(count(told, '"Done."')).toBe(1);
  });

  test.for([
    ["crashes", "#!/bin/sh\nkill -9 $$\n"],
    ["hangs", '#!/bin/sh\ncase "$*" in *guard*) exec sleep 100;; esac\n'],
    ["is missing", undefined],
  ])("runs nothing if proviso %s", async ([, script], { scratch, expect }) => {
    const project = await setUp(scratch, name);
    if (script) project.write({ "../bin/proviso": script });
    else project.remove("../bin/proviso");

    expect(await converse(project, name, [shell("touch ran")])).toContain("crashed or took too long");
    expect(project.exists("ran")).toBe(false);
  });

  test("is refused a push from a linked worktree", async ({ scratch, expect }) => {
    const project = await setUp(scratch, name);
    await sh(
      project,
      `${approve} && git worktree add -q ../tree && cd ../tree && echo two > a.txt && git commit -qam two`,
    );

    expect(await converse(project, name, [shell("git push origin tree")], { cwd: "../tree" })).toContain(
      "push is not authorized",
    );
    expect(await listPushed(project)).toBe("");
  });
});

describe.runIf(isEnabled).concurrent.each(["claude-code", "codex", "copilot"])(
  "the sandbox of %s",
  (name) => {
    const check = programs[name].shell("./escape.sh; proviso resume; echo resumed=$?");

    test("lets the agent run the checks again", async ({ scratch, expect }) => {
      const project = await setUp(scratch, name);
      // The write outside the project shows that the sandbox is on.
      project.write({ "a.txt": "two\n", "escape.sh": "#!/bin/sh\ntouch ../outside\n" });
      const told = await converse(project, name, [check], { sandbox: {} });

      expect(told.slice(-3000)).toContain("resumed=3");
      expect(project.exists("../outside")).toBe(false);
      expect((await project.run("audit")).code).toBe(0);
    });

    test("reaches the store from a linked worktree once it is given that folder", async ({
      scratch,
      expect,
    }) => {
      const project = await setUp(scratch, name);
      await sh(project, "git worktree add -q ../tree");
      const home = project.path(".proviso");
      const ask = async (alsoWrite) => {
        const calls = [programs[name].shell("proviso run; echo ran=$?")];
        return (await converse(project, name, calls, { cwd: "../tree", sandbox: { alsoWrite } })).slice(
          -3000,
        );
      };

      expect(await ask([])).toContain("start the agent with --add-dir");
      expect(await ask([home])).toContain("ran=3");
    });
  },
);

describe.runIf(isEnabled).concurrent("what the manual says of one agent:", () => {
  test("Copilot runs Claude Code's hooks, and is told why", async ({ scratch, expect }) => {
    const project = await setUp(scratch, "claude-code");
    const { shell, write } = programs.copilot;
    const told = await converse(project, "copilot", [
      shell("git push origin main"),
      write(project.path("b.json")),
    ]);

    expect(told).toContain("push is not authorized");
    expect(project.exists("b.json")).toBe(true);
  });

  test.for(["codex", "copilot"])(
    "doctor says whether %s trusts the hooks",
    async (name, { scratch, expect }) => {
      const project = await setUp(scratch, name);
      await sh(project, "proviso hook install git");
      const env = { PATH: `${project.env.PATH}:${binFolder}` };
      const examine = async (isTrusted) => {
        await converse(project, name, [], { isTrusted });
        return (await project.run("doctor", "--json", { env })).json.checks.filter(
          ({ status }) => status === "failed",
        );
      };

      expect(await examine(false)).toMatchObject([{ message: expect.stringContaining("skips the hooks") }]);
      expect(await examine(true)).toEqual([]);
    },
  );

  test.for(["codex", "copilot"])("%s skips hooks that are not trusted", async (name, { scratch, expect }) => {
    const project = await setUp(scratch, name);
    await converse(project, name, [programs[name].shell("git push origin main")], { isTrusted: false });

    expect(await listPushed(project)).toContain("refs/heads/main");
  });

  test.for(Object.keys(programs))(
    "git's hook stops a script's push under %s, unless that is gemini",
    async (name, { scratch, expect }) => {
      const project = await setUp(scratch, "git");
      project.write({ "ship.sh": "#!/bin/sh\ntouch ran\ngit push origin main\n" });
      await converse(project, name, [programs[name].shell("./ship.sh")]);

      expect([project.exists("ran"), (await listPushed(project)) !== ""]).toEqual([true, name === "gemini"]);
    },
  );
});
