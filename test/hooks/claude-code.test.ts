import { test } from "../support/project.ts";
import { files, repository, sh } from "./repository.ts";

const file = ".claude/settings.json";
const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "true" }] };
const call = (command) => JSON.stringify({ tool_name: "Bash", tool_input: { command } });
const commandOf = (project, event) => JSON.parse(project.read(file)).hooks[event].at(-1).hooks[0].command;

test.concurrent.for([
  `\uFEFF${JSON.stringify({ z: 1, hooks: { PreToolUse: [theirs] }, a: [] }, null, "\t").replaceAll("\n", "\r\n")}`,
  '{\n    "9": 1.0,\n    "1": ["\\u00e9\\/", "b"],\n    "hooks": {\n    }\n}\n',
  '{"hooks":{"Stop":[]}}',
  "{}",
])("settings %j keep their bytes through install and uninstall", async (text, { scratch, expect }) => {
  const project = scratch({ ...files, [file]: text });
  await sh(project, "proviso hook install claude-code");
  const installed = project.read(file);

  expect(Object.keys(JSON.parse(installed.replace("\uFEFF", "")).hooks).sort()).toEqual([
    "PreToolUse",
    "Stop",
  ]);
  expect((await project.run("hook", "install", "claude-code", "--json")).json.hooks).toMatchObject([
    { changed: false },
  ]);
  expect(project.read(file)).toBe(installed);

  await sh(project, "proviso hook uninstall");
  expect(project.read(file)).toBe(text);
});

test.concurrent.for(['{"a":1,}', "[]", '{"hooks":{"Stop":{}}}'])(
  "settings %s are refused and untouched",
  async (text, { scratch, expect }) => {
    const project = scratch({ ...files, [file]: text });

    expect((await project.run("hook", "install", "claude-code", "--json")).json.error.code).toBe(
      "HOOK_SETTINGS_INVALID",
    );
    expect(project.read(file)).toBe(text);
  },
);

test.concurrent("only a person uninstalls, and what was made goes too", async ({ scratch, expect }) => {
  const project = scratch(files);
  await sh(project, "proviso hook install claude-code");

  expect((await project.run("hook", "uninstall", { env: { CLAUDECODE: "1" } })).code).toBe(1);
  expect(project.exists(file)).toBe(true);

  await sh(project, "proviso hook uninstall claude-code");
  expect(project.exists(".claude")).toBe(false);
});

test.concurrent("the command guards a subfolder in a teammate's checkout", async ({ scratch, expect }) => {
  const folder = `it's "a" $b`;
  const project = await repository(scratch({ [`${folder}/proviso.yaml`]: files["proviso.yaml"] }));
  await sh(project, "proviso hook install claude-code", { cwd: folder });
  await sh(project, "git clone -q . '../other one'");
  expect(project.read(file)).not.toContain(project.root);

  const env = { CLAUDE_PROJECT_DIR: project.path("../other one") };
  const run = (command) =>
    project.exec(["sh", "-c", commandOf(project, "PreToolUse")], { env, input: call(command) });

  expect(await run("ls")).toMatchObject({ code: 0, stdout: "", stderr: "" });
  expect(await run("git push")).toMatchObject({ code: 2, stderr: expect.stringContaining("proviso run") });
});

test.concurrent("a proviso that is missing, crashes or hangs blocks calls, but not stopping", async ({
  scratch,
  expect,
}) => {
  const project = scratch(files);
  await sh(project, "proviso hook install claude-code");
  const code = async (event) => {
    const command = commandOf(project, event).replace("sleep 50", "sleep 0.2");
    return (await project.exec(["sh", "-c", command], { env: { PATH: "/usr/bin:/bin" }, input: call("ls") }))
      .code;
  };

  expect([await code("PreToolUse"), await code("Stop")]).toEqual([2, 1]);

  for (const fault of ["exit 1", "kill -9 $$", "exec sleep 600"]) {
    project.write({ "node_modules/.bin/proviso": `#!/bin/sh\n${fault}\n` });
    expect(await code("PreToolUse"), fault).toBe(2);
  }
});
