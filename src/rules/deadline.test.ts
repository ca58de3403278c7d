import { expect, test } from "vitest";
import { build, review, type SimulatedRun, ship, simulate } from "../../test/support/simulation.ts";
import { findMissedDeadline } from "./deadline.ts";

const timed = { ...review, gate: { ...review.gate, deadline: "1h" } };

function after(run: SimulatedRun, minutes: number): SimulatedRun {
  run.world.now += minutes * 60_000;
  return run;
}

const isOverdue = (run: SimulatedRun): boolean =>
  findMissedDeadline(run.state, run.step("review"), run.world.now) !== undefined;

test.for([
  [60, {}, "", "waiting review"],
  [61, {}, "", "failed"],
  [61, { inconclusive: "$done" }, "", "succeeded"],
  [61, { inconclusive: "build" }, "build", "waiting review"],
  [61, { inconclusive: "ship" }, "", "failed"],
])("after %i minutes with on: %j, the gate grants nothing", ([minutes, on, attempted, summary]) => {
  const run = after(simulate([build, { ...timed, on }, ship]), minutes).resume();

  expect([run.attempted.join(), run.summary, run.ask().allowed]).toEqual([attempted, summary, false]);
});

test("a resume does not put the deadline off, until the run has failed on it", () => {
  const run = after(after(simulate([timed, ship]), 40).resume(), 40);

  expect([run.resume().summary, isOverdue(run)]).toEqual(["failed", true]);
  expect([run.resume().summary, isOverdue(run)]).toEqual(["waiting review", false]);
});

test("an approval in time counts however late the run resumes", () => {
  expect(after(simulate([timed, ship]).approve(), 600).resume().attempted).toEqual(["ship"]);
});

test("a stale approval has a new deadline from when the run asks again", () => {
  const run = after(simulate([timed, ship]).approve(), 600).edit({ a: "2" });

  expect(run.resume().summary).toBe("waiting review");
  expect(after(run, 61).resume().summary).toBe("failed");
});
