import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, medians } from "./measure.ts";
import { execute, letFilesAge, nodeStartUp, proviso, scratch, sources, workflow, write } from "./scratch.ts";

export async function status(): Promise<Comparison[]> {
  const [large, tiny] = [scratch(sources(20_000)), scratch(sources(1))];
  await letFilesAge();

  git(large, "init", "-q");
  git(large, "add", ".");
  git(large, "commit", "-qm", "Add the files");

  return ["src/**", "git:src"].flatMap((bind) => compare(bind, large, tiny));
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

function compare(bind: string, large: string, tiny: string): Comparison[] {
  approve(bind, large);
  // A glob, so that starting git does not count as start-up.
  approve("src/**", tiny);

  const times = medians(11, {
    status: () => proviso(large, ["status"]),
    git: () => git(large, "status"),
    node: nodeStartUp,
    own: () => proviso(tiny, ["status"]),
  });
  const measured = { what: `status, 20,000 files as ${bind}`, ms: times.status };

  return [
    { ...measured, baseline: "git status + node -e 0", baselineMs: times.git + times.node, limit: 6 },
    { ...measured, baseline: "git status + start-up", baselineMs: times.git + times.own, limit: 3 },
  ];
}
