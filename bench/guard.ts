import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { type Comparison, medians } from "./measure.ts";
import { env, execute, letFilesAge, nodeStartUp, proviso, scratch, sources } from "./scratch.ts";

/** What the guard has to ask git, to judge a push on its commit. */
const gitOfPush = [
  "git rev-parse --verify HEAD",
  "git rev-parse --show-toplevel",
  "git rev-parse --verify 'HEAD^{commit}'",
  "git rev-parse --absolute-git-dir",
  "git ls-files -z -t --stage --others --exclude-standard",
  "git ls-tree -r --format='%(objectname) %(path)' HEAD | git cat-file --batch --filters",
];

/** What Claude Code waits for before each tool call: the installed command, with its shell. */
export async function guard(): Promise<Comparison[]> {
  const dir = scratch({
    ...sources(50),
    "proviso.yaml": stringify({
      name: "bench",
      guards: [{ tool: "Bash", match: "git push|npm publish", operation: "ship" }],
      steps: [{ id: "tests", run: "true", gate: { binds: ["src/**"], grants: ["ship"] } }],
    }),
  });
  execute(dir, ["git", "init", "-q"]);
  execute(dir, ["git", "add", "."]);
  execute(dir, [
    "git",
    "-c",
    "user.name=bench",
    "-c",
    "user.email=bench@example.invalid",
    "commit",
    "-qm",
    "a",
  ]);
  await letFilesAge();
  proviso(dir, ["run"]);
  proviso(dir, ["hook", "install", "claude-code"]);

  const settings = JSON.parse(readFileSync(join(dir, ".claude/settings.json"), "utf8"));
  const timed = (command: string) => () => {
    const input = JSON.stringify({ cwd: dir, tool_name: "Bash", tool_input: { command } });
    const started = performance.now();
    const result = spawnSync("sh", ["-c", settings.hooks.PreToolUse[0].hooks[0].command], {
      cwd: dir,
      env,
      input,
    });
    if (result.status !== 0) throw new Error(`The guard blocked ${command}: ${result.stderr}`);

    return performance.now() - started;
  };

  const { node, git, push, ...times } = medians(21, {
    "guard, a call that needs nothing": timed("npm test > out.txt"),
    "guard, a guarded call, 50 files": timed("npm publish"),
    push: timed("git push origin HEAD"),
    git: () => execute(dir, ["sh", "-ec", gitOfPush.join("\n")]).ms,
    node: nodeStartUp,
  });

  return [
    ...Object.entries(times).map(([what, ms]) => ({
      what,
      ms,
      baseline: "node -e 0",
      baselineMs: node,
      limit: 4,
    })),
    {
      what: "guard, git push, 50 files",
      ms: push,
      baseline: "node -e 0 + its git",
      baselineMs: node + git,
      limit: 4,
    },
  ];
}
