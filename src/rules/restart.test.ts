import { expect, test } from "vitest";
import { build, review, type SimulatedRun, ship, simulate, tests } from "../../test/support/simulation.ts";
import { checkRestart } from "./restart.ts";

const smoke = { id: "smoke", run: "x" };
const steps = [build, tests, review, ship, smoke];
const shipped = (behaviours = {}, more = {}): SimulatedRun =>
  simulate(steps.with(3, { ...ship, ...more }), behaviours)
    .approve()
    .resume();

test.for([
  ["a waiting run", () => simulate(steps), "build", false, undefined],
  ["a waiting run", () => simulate(steps), "ship", false, "skips nothing"],
  ["a failed check", () => simulate(steps, { tests: "fails" }), "review", false, "skips nothing"],
  ["a cancelled run", () => simulate(steps).cancel(), "build", false, "was cancelled"],
  ["used visits", () => simulate([{ ...build, max_visits: 1 }]), "build", false, "max_visits"],
  ["a done effect", () => shipped(), "smoke", false, undefined],
  ["a done effect", () => shipped(), "ship", true, "would repeat ship"],
  ["a done effect", () => shipped(), "build", true, "would repeat ship"],
  ["a done idempotent effect", () => shipped({}, { idempotent: true }), "build", false, "would repeat ship"],
  ["a failed effect", () => shipped({ ship: "fails" }), "build", false, "failed after it had begun"],
  ["a failed effect", () => shipped({ ship: "fails" }), "build", true, undefined],
  [
    "a failed idempotent effect",
    () => shipped({ ship: "fails" }, { idempotent: true }),
    "build",
    false,
    undefined,
  ],
  ["an effect that never started", () => shipped({ ship: "cannot start" }), "build", false, undefined],
  ["an uncertain effect", () => shipped({ ship: "dies" }), "build", true, "may or may not"],
  [
    "an effect resolved as done",
    () => shipped({ ship: "dies" }).resolve("done"),
    "build",
    true,
    "would repeat",
  ],
  [
    "an effect resolved as not done",
    () => shipped({ ship: "dies" }).resolve("retry"),
    "build",
    false,
    undefined,
  ],
])("%s, case %#", ([, prepare, from, isRetry, words]) => {
  const run = prepare();

  expect(checkRestart(run, run.step(from), isRetry)?.message).toEqual(
    words && expect.stringContaining(words),
  );
});

test("going back runs checks again though they hold, and keeps an approval of the same files", () => {
  const run = simulate(steps).approve().resume({ from: "build" });

  expect([run.attempted.join(" "), run.summary]).toEqual(["build tests ship smoke", "succeeded"]);
  expect([run.resume({ from: "smoke" }).attempted, run.summary]).toEqual([["smoke"], "succeeded"]);
});

test("going back does not lift a rejection", () => {
  const run = simulate(steps).decide("review", "rejected").resume().resume({ from: "build" });

  expect([run.attempted, run.ask().allowed]).toEqual([["build", "tests"], false]);
});
