import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { journalOf } from "../support/journal.ts";
import { isLong } from "../support/long.ts";
import { isAlive } from "../support/processes.ts";
import { type Scratch, test, until } from "../support/project.ts";
import { approved, exits, gateOf, release } from "../support/release.ts";

const points = ["before the intent", "mid-command", "before the settlement"] as const;
const aims = [...points, "at any moment"] as const;

const [seeds, killsPerRun] = isLong ? [[1, 2, 3, 4], 28] : [[1, 2], 16];
const kills = seeds.length * killsPerRun;
const effects = Array.from({ length: killsPerRun * 2 + 1 }, (_, index) => `effect${index}`);

// The product has no hook for crashes. The traps are in what it runs, and spring once DUE effects have begun.
const effect = `#!/bin/sh
begun=$(wc -l < effects.log)
echo "$1" >> effects.log
if [ -n "$AIM" ] && [ "$begun" -ge "$DUE" ]; then
  [ "$AIM" = mid-command ] && { kill -KILL "$WRITER"; exit 1; }
  kill -STOP "$WRITER"
  echo $$ >> last.pid
fi
echo "$1" >> ended.log
`;

// The recheck lists a git: subject just before it commits the intent.
const git = `#!/bin/sh
[ "$AIM" = "before the intent" ] && [ "$(wc -l < effects.log)" -ge "$DUE" ] && kill -KILL "$WRITER"
PATH=\${PATH#*:} exec git "$@"
`;

function files(probes: boolean) {
  const steps = effects.map((id) => ({
    id,
    requires: "publish",
    run: ["./effect.sh", id],
    ...(probes && { probe: `grep -qx ${id} effects.log || exit 75` }),
  }));
  const review = { id: "review", gate: { binds: ["git:src"], grants: ["publish"] } };

  return { ...release([review, ...steps]), "effect.sh": effect, "effects.log": "", "../bin/git": git };
}

/** Resumes the run and has it killed. A stopped writer is killed once its command has ended. */
async function crash(project: Scratch, aim: string, skip: number, delayMs: number): Promise<void> {
  project.write({ "last.pid": "" });
  const env = { AIM: aim, DUE: String(project.lines("effects.log").length + skip) };
  const { child, done } = project.spawn(["sh", "-c", "export WRITER=$$; exec proviso resume"], { env });

  const deadline = aim === "at any moment" ? Date.now() + delayMs : Number.POSITIVE_INFINITY;
  const ended = () => child.signalCode !== null || child.exitCode !== null;
  await until(
    () => ended() || Date.now() > deadline || project.lines("last.pid").some((pid) => !isAlive(pid)),
  );
  child.kill("SIGKILL");

  const { signal, stdout, stderr } = await done;
  expect(signal, stdout + stderr).toBe("SIGKILL");
}

/** Where a kill landed, going by the journal and the effects' own marks, not by where it was aimed. */
function landing(project: Scratch, events, known: number) {
  const last = events.findLast(({ type }) => type === "intent" || type === "settlement");
  if (last?.type !== "intent") return { point: points[0], open: undefined };
  if (last.seq <= known) return { point: "in recovery", open: last.step };
  if (project.lines("ended.log").includes(last.step)) return { point: points[2], open: last.step };

  const begun = project.lines("effects.log").includes(last.step);
  return { point: begun ? points[1] : "before the command", open: last.step };
}

/** What an operator does after a crash: sees that the run is uncertain, looks, and says what happened. */
async function resolve(project: Scratch, step: string): Promise<void> {
  expect((await exits(project, 4, "resume")).waiting).toMatchObject([{ step, for: "resolution" }]);
  await exits(project, 0, "resolve", step, project.lines("effects.log").includes(step) ? "done" : "retry");
}

async function survive(project: Scratch, seed: number, probes: boolean): Promise<string[]> {
  await project.exec(["git", "init", "-q"]);
  await approved(project);

  const draws = fc.sample(fc.noBias(fc.tuple(fc.nat(1), fc.nat(100))), { seed, numRuns: killsPerRun });
  const landings: string[] = [];
  let known = 0;
  let lastMs = 0;

  for (const [index, [skip, percent]] of draws.entries()) {
    const aim = aims[index % aims.length];
    const started = Date.now();
    await crash(project, aim, skip, (lastMs * percent) / 100);
    lastMs = Date.now() - started;

    const events = await journalOf(project);
    const { point, open } = landing(project, events, known);
    landings.push(point);
    known = events.at(-1).count;

    expect(events.filter(({ type }) => type === "decision")).toMatchObject([{ decision: "approved" }]);
    if (index < aims.length) await exits(project, 0, "audit");
    if (open && !probes) await resolve(project, open);
  }

  await exits(project, 0, "resume");
  expect(project.lines("effects.log"), `seed ${seed}`).toEqual(effects);
  await exits(project, 0, "audit");

  return landings;
}

test(`${kills} kills at every point of a run repeat no effect and damage no journal`, {
  timeout: 400_000,
}, async ({ scratch }) => {
  // An operator resolves the first run's doubts, and probes those of the others.
  const runs = seeds.map((seed) => survive(scratch(files(seed > 1)), seed, seed > 1));
  const landings = (await Promise.all(runs)).flat();

  expect(landings).toHaveLength(kills);
  for (const point of points) {
    expect(landings.filter((landed) => landed === point).length, point).toBeGreaterThanOrEqual(kills / 12);
  }
});

test("a decision that was acknowledged outlives a kill of the command that took it", async ({ scratch }) => {
  const project = scratch(release());
  const started = Date.now();
  await exits(project, 3, "run");
  const commandMs = Date.now() - started;

  const percents = fc.sample(fc.noBias(fc.nat(100)), { seed: 5, numRuns: 12 });
  const acknowledged: string[] = [];

  for (const [index, percent] of percents.entries()) {
    const comment = `decision ${index}`;
    const { child, done } = project.start(
      index % 2 ? "approve" : "reject",
      "review",
      "-m",
      comment,
      "--json",
    );

    // Two in three die at their first word, and the rest at a seeded moment if that comes sooner.
    child.stdout?.once("data", () => child.kill("SIGKILL"));
    if (index % 3 === 0) void sleep((commandMs * percent) / 100).then(() => child.kill("SIGKILL"));
    if ((await done).json?.recorded) acknowledged.push(comment);
  }

  const comments = (await journalOf(project)).map((event) => event.comment);
  expect(acknowledged.length).toBeGreaterThanOrEqual(8);
  expect(comments.filter((comment) => acknowledged.includes(comment))).toEqual(acknowledged);
  expect(gateOf(await exits(project, 0, "status"), "review").state).toBe("satisfied");
  await exits(project, 0, "audit");
});
