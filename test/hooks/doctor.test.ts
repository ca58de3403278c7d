import { test } from "../support/project.ts";
import { files, repository, sh, workflow } from "./repository.ts";

/** Only proviso and the system's programs, so that no agent on this machine is found or started. */
const isolate = (project) => ({ PATH: `${project.root}/bin:/usr/bin:/bin` });

async function listFindings(project, options = {}) {
  const { code, json } = await project.run("doctor", "--json", { env: isolate(project), ...options });
  const findings = json.checks.filter(({ status }) => status !== "passed");
  if (code !== (findings.some(({ status }) => status === "failed") ? 1 : 0))
    throw new Error(`It exited ${code}.`);

  return findings;
}

test.concurrent("following each fix leaves nothing to find, in every worktree", async ({
  scratch,
  expect,
}) => {
  const project = await repository(scratch({ ...files, "GEMINI.md": "" }));
  await sh(project, "git worktree add -qb tree '../my tree'");
  const seen = [];

  for (let round = 0; round < 3; round++) {
    const fixes = (await listFindings(project)).map(({ fix }) => fix);
    for (const fix of fixes) await sh(project, `${fix} || test $? = 3`);
    seen.push(fixes);
  }

  expect(seen).toEqual([
    ["proviso run", "proviso hook install gemini", "proviso hook install git"],
    [`proviso -C '${project.root}/my tree' hook install gemini`],
    [],
  ]);
});

test.concurrent("hooks that are off, invalid, outdated or cannot start are found", async ({
  scratch,
  expect,
}) => {
  const project = scratch(files);
  await sh(project, "for host in claude-code cursor opencode; do proviso hook install $host; done");
  const plugin = ".opencode/plugins/proviso.js";
  project.write({
    "../home/.claude/settings.json": '\uFEFF{"disableAllHooks": true}',
    ".cursor/hooks.json": "{",
    [plugin]: `${project.read(plugin)}// Changed.\n`,
  });
  const listHookFindings = async () =>
    (await listFindings(project))
      .filter(({ area }) => area === "hooks")
      .map(({ message, fix }) => `${message} | ${fix}`);

  expect(await listHookFindings()).toEqual([
    expect.stringMatching(/turns Claude Code's hooks off. \| Remove disableAllHooks/),
    expect.stringMatching(/hooks.json is not valid JSON.* \| Mend it/),
    expect.stringMatching(/not what this release installs. \| proviso hook install opencode/),
  ]);

  project.remove("../bin/proviso");
  expect((await listHookFindings())[0]).toContain("blocks everything, since it cannot find proviso");
  project.write({ "node_modules/.bin/proviso": "#!/bin/sh\necho Broken. >&2; exit 1\n" });
  expect((await listHookFindings())[0]).toContain("blocks everything: Broken.");
});

test.concurrent("a worktree in which husky has not run is found", async ({ scratch, expect }) => {
  const project = scratch({ ...files, ".husky/pre-commit": "" });
  await sh(
    await repository(project),
    `node ${import.meta.dirname}/../../node_modules/husky/bin.js && proviso hook install`,
  );
  await sh(project, "git add . && git commit -qm two && git worktree add -q ../tree");

  expect((await listFindings(project)).map(({ fix }) => fix)).toEqual([
    "proviso run",
    `cd '${project.root}/tree' && npx husky`,
  ]);
});

test.concurrent("an agent with no program, key or login is found", async ({ scratch, expect }) => {
  const agents = {
    gone: { use: "command", command: ["no-such-agent"] },
    keyless: { use: "anthropic", model: "a", api_key_env: "MY_KEY" },
    ready: { use: "command", command: ["true"] },
  };
  const project = scratch({
    ...files,
    "proviso.yaml": { ...workflow, agents },
    "GEMINI.md": "",
    "../bin/gemini": "#!/bin/false\n",
  });
  const listAgentFindings = async (env) =>
    (await listFindings(project, { env: { ...isolate(project), ...env } })).filter(
      ({ area }) => area === "agents",
    );

  expect(await listAgentFindings({})).toMatchObject([
    { status: "failed", message: expect.stringContaining('"no-such-agent" is not on PATH') },
    { status: "failed", message: expect.stringContaining("MY_KEY is not set") },
    { status: "warning", fix: "Set GEMINI_API_KEY, or log in with `gemini`." },
  ]);
  expect(await listAgentFindings({ MY_KEY: "a", GEMINI_API_KEY: "b" })).toHaveLength(1);
});

test.concurrent("a lost store and an invalid workflow are findings, and the other checks still run", async ({
  scratch,
  expect,
}) => {
  const project = await repository(scratch(files));
  await sh(project, "proviso run; rm -rf .proviso; echo 'steps: 1' > proviso.yaml");
  const { code, stdout } = await project.run("doctor", { env: isolate(project) });

  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^✗ proviso.yaml is not valid.\n {2}Fix: proviso check\n✗ .*\n {2}Fix: .*proviso run.*\n✓ git reads/s,
  );
});
