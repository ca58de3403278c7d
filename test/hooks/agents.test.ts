import { readFileSync } from "node:fs";
import { describe } from "vitest";
import { agentHosts } from "../../src/hooks/hosts/table.ts";
import { findProtectedPath } from "../../src/hooks/protected-paths.ts";
import { test } from "../support/project.ts";
import { agents } from "./agents.ts";
import { approve, files, repository, sh, tool } from "./repository.ts";

/** Calls the plugin as opencode does, and answers as a command hook would. */
const pluginRunner = `
  import { readFileSync } from "node:fs";
  const { cwd, tool_name: tool, tool_input: args, stop_hook_active } = JSON.parse(readFileSync(0));
  const source = readFileSync(process.argv[1], "utf8").replace("import.meta.url", JSON.stringify("file://" + process.argv[1]));
  const { Proviso } = await import("data:text/javascript," + encodeURIComponent(source));
  const promptAsync = ({ body }) => console.log(JSON.stringify({ decision: "block", reason: body.parts[0].text }));
  const hooks = await Proviso({ directory: cwd, client: { session: { get: () => ({}), promptAsync } } });
  const send = (type) => hooks.event({ event: { type, properties: { sessionID: "a" } } });

  if (tool) await hooks["tool.execute.before"]({ tool }, { args }).catch(({ message }) => { console.error(message); process.exit(2); });
  else for (const type of [stop_hook_active ? "session.error" : "session.idle", "session.idle"]) await send(type);
`;

/** Runs what was installed, as the agent would. */
function runHook(project, name, kind, event, { dir = project.dir, env = {} } = {}) {
  const agent = agents[name];
  const file = `${dir}/${agent.file}`;
  const argv = agent[kind]
    ? ["sh", "-c", agent[kind](JSON.parse(readFileSync(file, "utf8")).hooks)]
    : [process.execPath, "--input-type=module", "-e", pluginRunner, file];
  const input = JSON.stringify({ cwd: dir, ...agent.common, ...event });

  return project.exec(["sh", "-c", 'cd "$0" && exec "$@"', dir, ...argv], { env, input });
}

describe.concurrent.each(Object.entries(agents))("%s", (name, agent) => {
  const { reason = ({ stderr }) => stderr, resumed = (json) => json.decision === "block" && json.reason } =
    agent;

  test("is refused a push until it is approved, and is sent back to a stale check once", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(files);
    await sh(project, `proviso hook install ${name}`);
    await repository(project);
    const push = () => runHook(project, name, "guard", agent.shell("git push origin main"));

    const refused = await push();
    expect([refused.code, reason(refused)]).toEqual([2, expect.stringContaining("push is not authorized")]);

    await sh(project, approve);
    expect(await push()).toMatchObject({ code: 0, stderr: "", json: agent.allowed });

    project.write({ "a.txt": "two\n" });
    const [first, second] = agent.stops ?? [{ stop_hook_active: false }, { stop_hook_active: true }];
    expect(resumed((await runHook(project, name, "stop", first)).json)).toContain("the check tests is stale");
    expect(await runHook(project, name, "stop", second)).toMatchObject({ code: 0, stdout: "" });
  });

  test("is blocked by a proviso that is missing or crashes, and its files are restored", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(files);
    await sh(project, `proviso hook install ${name}`);
    const call = (env) => runHook(project, name, "guard", agent.shell("ls"), { env });

    const missing = await call({ PATH: "/usr/bin:/bin" });
    project.write({ "node_modules/.bin/proviso": "#!/bin/sh\nkill -9 $$\n" });

    for (const result of [missing, await call()])
      expect([result.code, reason(result)]).toEqual([2, expect.stringContaining("this call is blocked")]);

    expect(await sh(project, "proviso hook uninstall >&2 && ls -A")).toBe(
      "a.txt\nnode_modules\nproviso.yaml\n",
    );
  });
});

test("every agent's settings are protected, in the project and in the user's folder", ({
  scratch,
  expect,
}) => {
  const project = scratch({ ...files, ".github/workflows/ci.yml": "" });
  const home = project.env.HOME;
  const ws = {
    dir: project.dir,
    home: project.path(".proviso"),
    env: { HOME: home, CODEX_HOME: `${home}/other` },
  };
  const isProtected = (path, deep = false) => findProtectedPath(ws, [{ path, deep }]) !== undefined;

  const inProject = [
    ...Object.values(agents).map(({ file }) => file),
    ...[
      ".claude/settings.local.json",
      ".codex/config.toml",
      ".github/copilot/settings.json",
      "opencode.json",
    ],
  ];
  const inHome = [
    ...[".claude/settings.json", "other/config.toml", ".gemini/settings.json", ".gemini/trustedFolders.json"],
    ...[".cursor/hooks.json", ".copilot/settings.json", ".config/opencode/opencode.json"],
  ];
  const paths = [...inProject.map((file) => project.path(file)), ...inHome.map((file) => `${home}/${file}`)];
  expect(paths.filter((path) => !isProtected(path))).toEqual([]);

  expect(isProtected(project.path(".github"), true)).toBe(false);
  project.write({ [agentHosts.copilot.hooks.file]: "{}" });
  expect(isProtected(project.path(".github"), true)).toBe(true);
  expect(isProtected(project.path(".github/workflows/ci.yml"))).toBe(false);
});

test.concurrent("settings are protected in another worktree, but not in a fixture", async ({
  scratch,
  expect,
}) => {
  const project = await repository(scratch(files));
  await sh(project, "git worktree add -q ../tree");
  const write = async (path) => (await tool(project, "Write", { file_path: project.path(path) })).code;
  const paths = ["../tree/.codex/hooks.json", "../tree/.opencode/plugins/a.js", "fixtures/.codex/hooks.json"];

  expect(await Promise.all(paths.map(write))).toEqual([2, 2, 0]);
});

test.concurrent("with no name, hooks go in for git and the agents that the repository uses", async ({
  scratch,
  expect,
}) => {
  const gemini = '// Ours.\r\n{\r\n  "a": "//", /* b */\r\n  "hooks": {} // c\r\n}\r\n';
  const project = await repository(
    scratch({ ...files, "AGENTS.md": "", ".cursor/rules/a.mdc": "", ".gemini/settings.json": gemini }),
  );
  const install = async () =>
    (await project.run("hook", "install", "--json")).json.hooks.map(
      ({ host, changed }) => `${host} ${changed}`,
    );

  expect(await install()).toEqual(["codex true", "gemini true", "cursor true", "git true"]);
  expect(await install()).toEqual(["codex false", "gemini false", "cursor false", "git false"]);
  expect(await sh(project, "proviso hook uninstall >&2 && git status --short")).toBe("");

  expect((await scratch(files).run("hook", "install", "--json")).json.error.code).toBe("HOOK_NOT_INSTALLED");
});

test.concurrent("a new worktree uses the proviso in the main checkout's node_modules", async ({
  scratch,
  expect,
}) => {
  const project = scratch({ ...files, ".gitignore": "node_modules\n" });
  await sh(
    project,
    'mkdir -p node_modules/.bin && cp "$(command -v proviso)" node_modules/.bin && proviso hook install codex',
  );
  await sh(await repository(project), "git worktree add -q ../tree");
  const options = { dir: project.path("../tree"), env: { PATH: "/usr/bin:/bin" } };

  expect(await runHook(project, "codex", "guard", agents.codex.shell("ls"), options)).toMatchObject({
    code: 0,
  });
});

test.concurrent("Claude Code's earlier hooks still guard, also when Cursor or Copilot runs them, and are updated", async ({
  scratch,
  expect,
}) => {
  const earlier = readFileSync(new URL("earlier-claude-settings.json.txt", import.meta.url), "utf8");
  const project = await repository(scratch({ ...files, ".claude/settings.json": earlier }));
  const send = (name, event) =>
    runHook(project, "claude-code", "guard", { ...agents[name].common, ...event });

  const [claude, cursor, copilot, created] = await Promise.all([
    send("claude-code", agents["claude-code"].shell("git push")),
    send("cursor", agents.cursor.shell("git push")),
    send("copilot", agents["claude-code"].shell("git push")),
    send("copilot", { tool_name: "Write", tool_input: { path: "b.txt", file_text: "" } }),
  ]);
  for (const reason of [claude.stderr, agents.cursor.reason(cursor), agents.copilot.reason(copilot)])
    expect(reason).toContain("push is not authorized");
  expect([claude, cursor, copilot, created].map(({ code }) => code)).toEqual([2, 2, 2, 0]);

  await sh(project, "proviso hook install claude-code");
  expect(JSON.parse(project.read(".claude/settings.json")).hooks.PreToolUse).toHaveLength(1);
  await sh(project, "proviso hook uninstall");
  expect(project.exists(".claude")).toBe(false);
});
