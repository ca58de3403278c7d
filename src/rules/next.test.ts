import fc from "fast-check";
import { expect, test } from "vitest";
import {
  build,
  histories,
  play,
  review,
  SimulatedProject,
  seeded,
  ship,
  simulate,
  tests,
} from "../../test/support/simulation.ts";
import { next } from "./next.ts";

const step = (id: string, more = {}) => ({ id, run: "x", ...more });
const advisory = { ...tests, gate: { ...tests.gate, enforcement: "advisory" } };
const loop = [step("fix", { max_visits: 2 }), { ...tests, on: { failed: "fix" } }];

test.for([
  ["steps run in file order", [step("x"), step("y")], {}, "x y", "succeeded"],
  ["a failed step fails the run", [step("x"), step("y")], { x: "fails" }, "x", "failed"],
  [
    "a failed step is retried as often as it allows",
    [step("x", { retries: 2 })],
    { x: "fails" },
    "x x x",
    "failed",
  ],
  [
    "a failure follows `on`",
    [step("x", { on: { failed: "z" } }), step("y"), step("z")],
    { x: "fails" },
    "x z",
    "succeeded",
  ],
  ["$done skips the other steps", [step("x", { on: { passed: "$done" } }), step("y")], {}, "x", "succeeded"],
  ["$fail fails a run whose step passed", [step("x", { on: { passed: "$fail" } })], {}, "x", "failed"],
  ["a loop ends at max_visits", loop, { tests: "fails" }, "fix tests fix tests", "failed"],
  [
    "a check that lacks its program does not go round its loop",
    loop,
    { tests: "lacks its program" },
    "fix tests",
    "failed",
  ],
  [
    "nor round one that first leads forward",
    [{ ...tests, on: { failed: "fix", passed: "$done" } }, step("fix", { on: { passed: "tests" } })],
    { tests: "lacks its program" },
    "tests",
    "failed",
  ],
  [
    "but it still leads to a rollback",
    [{ ...tests, on: { failed: "undo" } }, step("undo", { on: { passed: "$fail" } })],
    { tests: "lacks its program" },
    "tests undo",
    "failed",
  ],
  [
    "a failed advisory check stops nothing",
    [advisory, step("y")],
    { tests: "fails" },
    "tests y",
    "succeeded",
  ],
  ["a human gate makes the run wait", [tests, review, ship], {}, "tests", "waiting review"],
  ["nobody is asked after a failed check", [tests, review, ship], { tests: "fails" }, "tests", "failed"],
  ["a callback makes the run wait", [step("x", { callback: true }), step("y")], {}, "x", "waiting x"],
  [
    "a killed step is uncertain, whatever its retries",
    [step("x", { retries: 2 })],
    { x: "dies" },
    "x",
    "uncertain x",
  ],
  [
    "a killed idempotent step is retried",
    [step("x", { retries: 1, idempotent: true })],
    { x: "dies" },
    "x x",
    "failed",
  ],
] as const)("%s", ([, steps, behaviours, attempted, summary]) => {
  const run = simulate(steps, behaviours);

  expect([run.attempted.join(" "), run.summary]).toEqual([attempted, summary]);
});

test.for([
  ["approved", {}, "ship", "succeeded"],
  ["waived", {}, "", "waiting review"],
  ["rejected", {}, "", "failed"],
  ["changes_requested", {}, "", "waiting review"],
  ["rejected", { rejected: "$done" }, "", "succeeded"],
  ["changes_requested", { changes_requested: "build" }, "build", "waiting review"],
] as const)(
  "after a review is %s, with `on` %j, the run attempts %j and is %s",
  ([decision, on, attempted, summary]) => {
    const run = simulate([build, { ...review, on }, ship])
      .decide("review", decision)
      .resume();

    expect([run.attempted.join(" "), run.summary]).toEqual([attempted, summary]);
  },
);

test.for([
  ["done", "", "succeeded"],
  ["retry", "ship", "succeeded"],
  ["fail", "", "failed"],
] as const)(
  "after an uncertain effect is resolved as %s, the run attempts %j and has %s",
  ([answer, attempted, summary]) => {
    const run = simulate([review, ship], { ship: "dies" }).approve().resume();
    run.world.behaviours.ship = "passes";

    expect(run.resume().summary).toBe("uncertain ship");
    run.resolve(answer).resume();
    expect([run.attempted.join(" "), run.summary]).toEqual([attempted, summary]);
  },
);

test.for([
  ["advance", "y", "succeeded"],
  ["return", "x", "waiting x"],
] as const)("after a callback is answered with %s, the run attempts %s", ([answer, attempted, summary]) => {
  const run = simulate([step("x", { callback: true }), step("y")]);
  run.append({ type: "answer", step: "x", visit: 1, answer });

  expect([run.resume().attempted.join(" "), run.summary]).toEqual([attempted, summary]);
});

test("an attempt that a dead process left open is recovered first, even in a cancelled run", () => {
  const run = new SimulatedProject([build]).start().drive("build");
  run.begin("build");

  expect(next(run).kind).toBe("recover");
  expect(next(run.cancel()).kind).toBe("recover");
});

test("a step that its budget refuses waits, and runs once the limit is raised", () => {
  const budgets = { llm: { max: "1.00", currency: "USD" } };
  const run = new SimulatedProject([step("x", { spend: { budget: "llm", max: "2.00" } })], { budgets })
    .start()
    .drive();

  expect(run.state.stop?.waiting).toMatchObject([{ step: "x", for: "budget", code: "BUDGET_EXCEEDED" }]);
  run.append({ type: "budget_set", budget: "llm", change: { max: "2.00" } });
  expect(run.resume().summary).toBe("succeeded");
});

test("every drive halts, and resuming again with nothing changed starts no effect that could have happened", () => {
  const property = fc.property(histories, (moves) => {
    const { runs, behaviours } = play(moves);
    behaviours.ship = "fails";

    for (const run of runs.filter(({ state }) => state.status !== "cancelled")) {
      expect(run.resume().state.status).not.toBe("running");
      expect(run.resume().attempted).not.toContain("ship");
    }
  });

  fc.assert(property, seeded);
});
