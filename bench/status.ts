import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, medians } from "./measure.ts";
import { execute, letFilesAge, nodeStartUp, proviso, scratch, sources, workflow, write } from "./scratch.ts";

export async function status(): Promise<Comparison[]> {
  const dir = scratch(sources(20_000));
  await letFilesAge();

  git(dir, "init", "-q");
  git(dir, "add", ".");
  git(dir, "commit", "-qm", "Add the files");

  return ["src/**", "git:src"].map((bind) => compare(bind, dir));
}

function git(dir: string, ...args: string[]): number {
  // A repack in the background would take a core from whatever is timed next.
  const settings = ["gc.auto=0", "user.name=bench", "user.email=bench@example.invalid"];

  return execute(dir, ["git", ...settings.flatMap((setting) => ["-c", setting]), ...args]).ms;
}

function compare(bind: string, dir: string): Comparison {
  rmSync(join(dir, ".proviso"), { recursive: true, force: true });
  write(dir, workflow([{ id: "review", gate: { binds: [bind] } }]));
  proviso(dir, ["run"], 3);
  proviso(dir, ["approve", "review"]);

  const times = medians(11, {
    status: () => proviso(dir, ["status"]),
    git: () => git(dir, "status"),
    node: nodeStartUp,
  });

  return {
    what: `status, 20,000 files as ${bind}`,
    ms: times.status,
    baseline: "git status + node -e 0",
    baselineMs: times.git + times.node,
    limit: 5,
  };
}
