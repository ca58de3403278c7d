import fc from "fast-check";
import { expect, test } from "vitest";
import { compareAgents, measureTrials } from "./compare.ts";
import { compareChallengers, pickBestChallenger } from "./propose.ts";

const usd = (amount) => ({ amount, currency: "USD" });
const trials = (more = {}, cases = ["x", "y"]) =>
  cases.map((name) => ({
    run: name,
    case: name,
    verdicts: 100,
    passes: 100,
    cost: usd("1.00"),
    ms: 1000,
    ...more,
  }));
const cheap = (more, cases) => trials({ cost: usd("0.50"), ...more }, cases);
const shortfalls = (baseline, challenger) => compareAgents(baseline, challenger).shortfalls;

test("equality fits each threshold, and the least step past it does not", () => {
  const figures = [fc.integer({ min: 4, max: 100 }), fc.integer({ min: 1, max: 99_999 }), fc.nat(1e6)];

  fc.assert(
    fc.property(...figures, (passes, cents, ms) => {
      const baseline = trials({ passes, ms, cost: usd((cents / 100).toFixed(2)) });
      const limit = ((cents * 9) / 1000).toFixed(3);
      const edge = { passes: passes - 3, ms: ms + 800, cost: usd(limit) };
      const past = { passes: passes - 4, ms: ms + 801, cost: usd(`${limit}00000000000000000001`) };

      expect(shortfalls(baseline, trials(edge))).toEqual([]);
      expect(shortfalls(baseline, trials(past))).toEqual(["acceptance", "cost", "time"]);
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("one unknown cost on either side, or another currency, is never cheap", () => {
  const unknown = trials({ cost: null }, ["x"]);

  expect(shortfalls(trials(), [...cheap(), ...unknown])).toEqual(["cost_unknown"]);
  expect(shortfalls([...trials(), ...unknown], cheap())).toEqual(["cost_unknown"]);
  expect(shortfalls(trials(), trials({ cost: { amount: "0.01", currency: "EUR" } }))).toEqual([
    "cost_unknown",
  ]);
});

test("only cases that both did count, and a repeat is no second case", () => {
  expect(shortfalls(trials(), cheap({}, ["x", "x", "z"]))).toEqual(["too_few_cases"]);
  expect(shortfalls(trials(), cheap({}, ["v", "w"]))).toEqual(["too_few_cases"]);
  expect(shortfalls(trials(), [...cheap(), ...trials({ passes: 0, cost: null }, ["z"])])).toEqual([]);
});

test("repeating an easy case does not hide a hard one", () => {
  const padded = [...cheap({}, Array(99).fill("x")), ...cheap({ passes: 0 }, ["y"])];

  expect(shortfalls(trials(), padded)).toEqual(["acceptance"]);
});

test("p95 is by nearest rank", () => {
  const timed = (length) => Array.from({ length }, (_, index) => trials({ ms: length - index })[0]);

  expect([1, 2, 19, 20, 100].map((length) => measureTrials(timed(length)).p95Ms)).toEqual([1, 2, 19, 19, 95]);
});

test("the agent that saves most is proposed, against the adopted default if there is one", () => {
  const agents = { a: trials(), b: cheap(), c: trials({ cost: usd("0.20") }) };
  const task = { agents: new Map(Object.entries(agents).map(([name, some]) => [name, { trials: some }])) };

  expect(pickBestChallenger(compareChallengers(task, undefined))).toMatchObject({
    agent: "c",
    baseline: "a",
  });
  expect(pickBestChallenger(compareChallengers(task, "c"))).toBeUndefined();
});
