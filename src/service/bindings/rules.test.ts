import { expect, test } from "vitest";
import { shouldFire } from "./firing.ts";
import { buildGroupInputs } from "./snapshot.ts";
import { takesOver } from "./versions.ts";

const verdicts = ["passed", "failed", "inconclusive"] as const;

test("on_failure fires for a failed verdict alone", () => {
  expect(verdicts.filter((verdict) => shouldFire(verdict, undefined))).toEqual(["failed"]);
});

test("on_verdict_change fires for any change, and never for a group's first verdict", () => {
  expect(verdicts.filter((verdict) => shouldFire(verdict, { previous: undefined }))).toEqual([]);
  expect(verdicts.filter((verdict) => shouldFire(verdict, { previous: "failed" }))).toEqual([
    "passed",
    "inconclusive",
  ]);
});

test("versions take over in the order of semantic versioning", () => {
  const rising = [
    "1.0.0-2",
    "1.0.0-11",
    "1.0.0-a",
    "1.0.0-a.1",
    "1.0.0-a.b",
    "1.0.0-b",
    "1.0.0",
    "1.9.0+x-y",
    "1.10.0",
    "2.0.0-a",
    "3.0.0-01",
    "4.0.0-a..b",
    "20261231081500000000.0.0",
  ];

  for (const [i, version] of rising.entries())
    expect(rising.map((current) => takesOver(version, current))).toEqual(rising.map((_, j) => i >= j));
});

const member = (id, recordedAt, value, more = {}) => ({
  id,
  recordedAt,
  verifier: "turn",
  inputs: value === undefined ? {} : { said: { kind: "json", value } },
  outcomes: { polite: "passed" },
  ...more,
});
const slots = {
  said: { reference: "verifiers.turn.inputs.said" },
  polite: { reference: "verifiers.turn.requirements.polite.outcome" },
};

test("sources sort by order_by, then time recorded, then id", () => {
  const members = [
    member("a", 0, {}),
    member("b", 1, { n: "x" }),
    member("c", 2, { n: 10 }),
    member("f", 4, { n: 9 }),
    member("e", 4, { n: 9 }),
    member("g", 3, { n: 9 }),
  ];
  const order = (by) => buildGroupInputs(slots, by, members).group.sources.said.execution_ids.join("");

  expect(order("inputs.said.n")).toBe("gefcba");
  expect([order("recorded_at"), order(undefined)]).toEqual(["abcgef", "abcgef"]);
});

test("a slot has one item for each of its own sources, and a source with no result is no pass", () => {
  const members = [
    member("a", 0, 1),
    member("b", 1, undefined, { outcomes: {} }),
    member("c", 2, 3, { verifier: "other" }),
  ];

  expect(buildGroupInputs(slots, undefined, members).inputs).toEqual({
    said: { kind: "json", value: [1, null] },
    polite: { kind: "json", value: ["passed", "inconclusive"] },
  });
});
