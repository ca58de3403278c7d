import fc from "fast-check";
import { expect, test } from "vitest";
import {
  agent,
  histories,
  play,
  review,
  type SimulatedRun,
  seeded,
  ship,
  simulate,
  tests,
} from "../../test/support/simulation.ts";
import { findDecisionInForce, findWithdrawal } from "./decision-in-force.ts";

type Change = (first: SimulatedRun, second: SimulatedRun) => unknown;

/** The decision in force, the run in which it was made, and why it was withdrawn. */
function summarize(run: SimulatedRun, gate = "review"): string {
  const decision = findDecisionInForce(run, run.step(gate), run.subjects(gate));
  if (!decision) return "none";

  const withdrawal = findWithdrawal(run, run.step(gate), decision);

  return [decision.event.decision, decision.origin?.run ?? run.id, withdrawal?.kind]
    .filter(Boolean)
    .join(" ");
}

test.for<[string, string, Change]>([
  ["nobody has decided", "none", () => {}],
  ["it was approved", "approved run2", (_, second) => second.approve()],
  [
    "it was approved, then rejected",
    "rejected run2",
    (_, second) => second.approve().decide("review", "rejected"),
  ],
  ["the first approved the same bytes", "approved run1", (first) => first.approve()],
  ["the first approved other bytes", "none", (first) => first.approve().edit({ a: "2" })],
  ["the first approved and shipped", "none", (first) => first.approve().resume()],
  ["the first approved and was cancelled", "none", (first) => first.approve().cancel()],
  ["the first was rejected", "rejected run1", (first) => first.decide("review", "rejected")],
  [
    "the first was rejected and cancelled",
    "rejected run1",
    (first) => first.decide("review", "rejected").cancel(),
  ],
  [
    "the first was rejected on other bytes",
    "none",
    (first) => first.decide("review", "rejected").edit({ a: "2" }),
  ],
  [
    "it was approved, then the first was rejected",
    "rejected run1",
    (first, second) => [second.approve(), first.decide("review", "rejected")],
  ],
  [
    "a person approved over a person's no",
    "approved run2",
    (first, second) => [first.decide("review", "rejected"), second.approve()],
  ],
  [
    "an agent approved over a person's no",
    "rejected run1",
    (first, second) => [first.decide("review", "rejected"), second.decide("review", "approved", agent)],
  ],
  [
    "an agent approved over an agent's no",
    "approved run2",
    (first, second) => [
      first.decide("review", "rejected", agent),
      second.decide("review", "approved", agent),
    ],
  ],
  [
    "its approval was used by the first",
    "approved run2 used",
    (first, second) => [second.approve(), first.resume()],
  ],
  [
    "it took over an approval whose run was then cancelled",
    "approved run1 cancelled",
    (first, second) => [first.approve(), second.resume({ until: "ship" }), first.cancel()],
  ],
])("in the second of two runs, if %s, what counts is: %s", ([, summary, change]) => {
  const first = simulate([review, ship]);
  const second = first.world.start().drive();
  change(first, second);

  expect(summarize(second)).toBe(summary);
});

test.for([
  ["approved", "none"],
  ["rejected", "rejected run1"],
] as const)("in a run with other inputs, a review that was %s counts as: %s", ([decision, summary]) => {
  const { world } = simulate([review, ship]).decide("review", decision);

  expect(summarize(world.start({ env: "prod" }))).toBe(summary);
});

test("an earlier approval counts again when its bytes come back, unless a no followed it", () => {
  const run = simulate([review, ship]).approve().edit({ a: "2" }).approve().edit({ a: "1" });
  expect(run.ask().allowed).toBe(true);

  run.edit({ a: "2" }).decide("review", "rejected").edit({ a: "1" });
  expect(run.ask().allowed).toBe(false);
});

test.for([
  ["waived", {}, "none"],
  ["rejected", {}, "rejected run1"],
  ["rejected", { env: "prod" }, "none"],
] as const)(
  "a check that a person %s counts, in a new run on other bytes with the inputs %j, as: %s",
  ([decision, inputs, summary]) => {
    const { world } = simulate([tests, review]).decide("tests", decision).edit({ a: "2" });

    expect(summarize(world.start(inputs), "tests")).toBe(summary);
  },
);

test("a new run does not take over another run's pass of a check", () => {
  expect(summarize(simulate([tests, review]).world.start(), "tests")).toBe("none");
});

test("in any history, a no that is the last word on the present bytes counts in every run", () => {
  let refusals = 0;

  const property = fc.property(histories, (moves) => {
    play(moves, ({ runs, rows }) => {
      const { digest } = runs[0].subjects("review");
      const last = rows.findLast(({ body }) => body.includes('"run_decided"') && body.includes(`${digest}`));
      if (!last || !/"rejected"|"changes_requested"/.test(last.body)) return;

      refusals += 1;
      for (const run of runs) expect(summarize(run)).toMatch(/^(rejected|changes_requested)/);
    });
  });

  fc.assert(property, seeded);
  expect(refusals).toBeGreaterThan(10);
});
