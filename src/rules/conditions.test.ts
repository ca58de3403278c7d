import { expect, test } from "vitest";
import { build, review, SimulatedProject, ship, simulate, tests } from "../../test/support/simulation.ts";

const when = { changed: "a" };
const flag = "${{ inputs.v }}";

test.for([
  [flag, true, "build", "succeeded"],
  [flag, "True\n", "build", "succeeded"],
  [flag, false, "", "succeeded"],
  [flag, "false", "", "succeeded"],
  [flag, "", "", "failed"],
  [flag, "no", "", "failed"],
  [flag, null, "", "failed"],
  ["${{ inputs.v.absent }}", {}, "", "failed"],
  [{ value: flag, equals: "prod" }, "prod", "build", "succeeded"],
  [{ value: flag, equals: "prod" }, "production", "", "succeeded"],
  [{ value: flag, equals: [1, 2] }, "2", "build", "succeeded"],
  [{ value: "${{ inputs.v.absent }}", equals: "x" }, {}, "", "failed"],
])("when: %j with the input %j", ([condition, v, attempted, summary]) => {
  const run = new SimulatedProject([{ ...build, when: condition }]).start({ v }).drive();

  expect([run.attempted.join(), run.summary]).toEqual([attempted, summary]);
});

test.for([
  ["a check", "unmet", [{ ...tests, when }], "", "succeeded"],
  ["a check", "met", [{ ...tests, when }], "tests", "succeeded"],
  ["a check", "unknown", [{ ...tests, when }], "tests", "succeeded"],
  ["a human gate", "unmet", [{ ...review, when }], "", "succeeded"],
  ["a human gate", "unknown", [{ ...review, when }], "", "waiting review"],
  [
    "an effect",
    "unmet",
    [
      { ...tests, gate: review.gate },
      { ...ship, when },
    ],
    "tests",
    "succeeded",
  ],
  [
    "an effect",
    "unknown",
    [
      { ...tests, gate: review.gate },
      { ...ship, when },
    ],
    "tests",
    "failed",
  ],
  ["a granting check", "unmet", [{ ...tests, gate: review.gate, when }, ship], "", "failed"],
  ["a granting review", "unmet", [{ ...review, when }, ship], "", "waiting review"],
  [
    "a step with on and callback",
    "unmet",
    [{ ...build, when, callback: true, on: { passed: "$fail" } }, tests],
    "tests",
    "succeeded",
  ],
])("%s whose condition is %s", ([, changed, steps, attempted, summary]) => {
  const run = Object.assign(new SimulatedProject(steps), { changed }).start().drive();

  expect([run.attempted.join(), run.summary]).toEqual([attempted, summary]);
});

test.for(["met", "unknown"])("a skipped check blocks and runs once its condition is %s", (changed) => {
  const run = simulate([{ ...tests, when }, review, ship]).approve();
  expect(run.ask().allowed).toBe(true);

  run.world.changed = changed;
  expect(run.ask()).toMatchObject({ reasons: [{ kind: "earlier_gate_blocks", gate: "tests" }] });
  expect(run.resume().attempted).toEqual(["tests", "ship"]);
});

test("a skipped review is asked for once its condition is met, and only then grants", () => {
  const run = simulate([
    { ...review, when },
    { ...build, callback: true },
  ]);
  expect(run.ask().allowed).toBe(false);

  run.world.changed = "met";
  run.append({ type: "answer", step: "build", visit: 1, answer: "advance" });
  expect(run.resume().summary).toBe("waiting review");
  expect(run.approve().ask().allowed).toBe(true);
});

test("an approval from before a skip grants nothing, and one from after it does", () => {
  const { world } = simulate([{ ...review, when }, ship]).approve();
  const run = world.start().drive();

  expect(run.summary).toBe("waiting review");
  expect(run.approve().resume().attempted).toEqual(["ship"]);
});

test("a skip does not lift a person's no", () => {
  const { world } = simulate([{ ...tests, when }, review, ship]).decide("tests", "rejected");

  expect(world.start().drive().approve().ask().allowed).toBe(false);
});

test("a skipped gate still waits for the gates that it depends on", () => {
  const gate = { binds: ["b"], depends_on: "tests" };
  const run = simulate([tests, { id: "docs", run: "x", when, gate }]).edit({ a: "2" });

  expect(run.evaluate().get("docs")).toMatchObject({ state: "blocked_upstream", ownState: "skipped" });
});
