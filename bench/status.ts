import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, medians } from "./measure.ts";
import { execute, letFilesAge, nodeStartUp, proviso, scratch, sources, workflow, write } from "./scratch.ts";

export async function status(): Promise<Comparison[]> {
  const large = scratch(sources(20_000));
  await letFilesAge();

  git(large, "init", "-q");
  git(large, "add", ".");
  git(large, "commit", "-qm", "Add the files");

  return ["src/**", "git:src"].map((bind) => compare(bind, large));
}

function git(dir: string, ...args: string[]): number {
  // A repack in the background would take a core from whatever is timed next.
  const settings = ["gc.auto=0", "user.name=bench", "user.email=bench@example.invalid"];

  return execute(dir, ["git", ...settings.flatMap((setting) => ["-c", setting]), ...args]).ms;
}

function approve(bind: string, dir: string): void {
  rmSync(join(dir, ".proviso"), { recursive: true, force: true });
  write(dir, workflow([{ id: "review", gate: { binds: [bind] } }]));
  proviso(dir, ["run"], 3);
  proviso(dir, ["approve", "review"]);
}

function compare(bind: string, large: string): Comparison {
  approve(bind, large);

  const times = medians(11, {
    status: () => proviso(large, ["status"]),
    git: () => git(large, "status"),
    node: nodeStartUp,
  });

  return {
    what: `status, 20,000 files as ${bind}`,
    ms: times.status,
    baseline: "git status + node -e 0",
    baselineMs: times.git + times.node,
    limit: 6,
  };
}
