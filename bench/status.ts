import { type Comparison, medians } from "./measure.ts";
import { execute, letFilesAge, nodeStartUp, proviso, scratch, sources, workflow } from "./scratch.ts";

export async function status(): Promise<Comparison[]> {
  const kinds = ["src/**", "git:src"];
  const projects = kinds.map((bind) => ({
    bind,
    dir: scratch({ ...sources(20_000), ...workflow([{ id: "review", gate: { binds: [bind] } }]) }),
  }));
  await letFilesAge();

  return projects.map(({ bind, dir }) => compare(bind, dir));
}

function compare(bind: string, dir: string): Comparison {
  // A repack in the background would take a core from whatever is timed next.
  const settings = ["gc.auto=0", "user.name=bench", "user.email=bench@example.invalid"];
  const git = (...args: string[]): number =>
    execute(dir, ["git", ...settings.flatMap((setting) => ["-c", setting]), ...args]).ms;

  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Add the files");
  proviso(dir, ["run"], 3);
  proviso(dir, ["approve", "review"]);

  const times = medians(11, {
    status: () => proviso(dir, ["status"]),
    git: () => git("status"),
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
