import fc from "fast-check";
import { expect, test } from "vitest";
import {
  build,
  review,
  SimulatedProject,
  seeded,
  ship,
  simulate,
  tests,
} from "../../test/support/simulation.ts";

const lint = { id: "lint", run: "x", gate: { binds: ["b"] } };
const advisoryLint = { ...lint, gate: { ...lint.gate, enforcement: "advisory" } };
const idempotentBuild = { ...build, idempotent: true };
const fix = { id: "fix", files_exist: "a", max_visits: 2 };

test.for([
  ["nothing runs again if nothing changed", [tests, lint], {}, "ship", "succeeded"],
  ["only the check whose subjects changed runs again", [tests, lint], { b: "2" }, "lint ship", "succeeded"],
  [
    "stale checks run in file order, and the person is asked again",
    [tests, lint],
    { a: "2", b: "2" },
    "tests lint",
    "waiting review",
  ],
  ["a check that fails ends the refresh and the run", [tests, lint], { a: "bad", b: "2" }, "tests", "failed"],
  [
    "an advisory check that fails ends neither",
    [tests, advisoryLint],
    { b: "bad" },
    "lint ship",
    "succeeded",
  ],
  [
    "a check that fails follows its `on.failed`",
    [fix, { ...lint, on: { failed: "fix" } }],
    { b: "bad" },
    "lint fix lint",
    "failed",
  ],
  [
    "a stale check follows its `on.stale`",
    [fix, { ...lint, on: { stale: "fix" } }],
    { b: "2" },
    "fix lint ship",
    "succeeded",
  ],
  [
    "an idempotent build runs again before the checks",
    [idempotentBuild, lint],
    { b: "2" },
    "build lint ship",
    "succeeded",
  ],
  ["any other build waits for a person, and no check runs", [build, lint], { b: "2" }, "", "waiting build"],
] as const)("between an approval and its effect, %s", ([, before, edits, attempted, summary]) => {
  const run = simulate([...before, review, ship])
    .approve()
    .edit(edits)
    .resume();

  expect([run.attempted.join(" "), run.summary]).toEqual([attempted, summary]);
});

test.for([
  ["retry", "build lint ship"],
  ["done", "lint ship"],
] as const)("after the answer %s about an outdated build, the run attempts %s", ([answer, attempted]) => {
  const run = simulate([build, lint, review, ship]).approve().edit({ b: "2" }).resume();
  run.append({ type: "outdated_resolved", step: "build", answer });

  expect(run.resume().attempted.join(" ")).toBe(attempted);
});

test("a pass that has expired runs again on the same bytes", () => {
  const run = simulate([{ ...lint, gate: { ...lint.gate, valid_for: "1h" } }, review, ship]).approve();
  run.world.now += 3_600_001;

  expect(run.resume().attempted).toEqual(["lint", "ship"]);
});

test("two checks that keep making each other stale fail the run", () => {
  const world = new SimulatedProject([tests, lint]);
  const editing = (file: string) => () => {
    world.files[file] += "x";
    return "passes" as const;
  };
  Object.assign(world.behaviours, { tests: editing("b"), lint: editing("a") });

  expect(world.start().drive().state.stop).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("tests went stale three times in one refresh"),
  });
});

test("an effect that changes what was approved does not make the run ask again", () => {
  const run = simulate([review, ship]).approve();
  run.world.behaviours.ship = () => {
    run.edit({ a: "shipped" });
    return "passes";
  };

  expect(run.resume().summary).toBe("succeeded");
});

test("a run that has succeeded brings its checks up to date, and repeats no effect", () => {
  const run = simulate([tests, review, ship]).approve().resume().edit({ a: "bad" }).resume();

  expect([run.attempted, run.summary]).toEqual([["tests"], "succeeded"]);
  expect(run.edit({ a: "2" }).resume().attempted).toEqual(["tests"]);
});

test("after any edits, a person is asked exactly when every check has passed on the present bytes", () => {
  const text = fc.constantFrom("1", "2", "3", "bad");

  const property = fc.property(fc.array(fc.record({ a: text, b: text }), { minLength: 1 }), (edits) => {
    const run = simulate([tests, lint, review, ship]);

    for (const files of edits) {
      const isGood = files.a !== "bad" && files.b !== "bad";
      expect(run.edit(files).resume().summary).toBe(isGood ? "waiting review" : "failed");
      expect(new Set(run.attempted).size).toBe(run.attempted.length);

      for (const id of isGood ? ["tests", "lint"] : []) {
        const last = run.state.attempts.findLast(({ intent }) => intent.step === id);
        expect([last?.outcome, last?.intent.subjects]).toEqual(["passed", run.subjects(id).digest]);
      }
    }
  });

  fc.assert(property, seeded);
});
