import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { authorize } from "./authorize.ts";
import { evaluateGates } from "./evaluate.ts";

const vectors = new URL("../../../shared/vectors/gates.jsonl", import.meta.url);

const gate = (id, more = {}) => ({
  id,
  level: "human_oracle",
  enforcement: "blocking",
  binds: ["a"],
  ...more,
});
const approved = (id, subjects = { a: "1" }) => ({ gate: id, decision: "approved", subjects });
const stateOf = (definition, subjects, now) =>
  evaluateGates({ gates: [definition], decisions: [approved("g", subjects)], current: { g: now } }).get("g")
    .state;

test("every reference vector gives its states and authorizations", ({ skip }) => {
  if (!existsSync(vectors)) skip("the gate vectors are not beside this checkout");

  const digests = (texts) =>
    Object.fromEntries(
      Object.entries(texts).map(([key, text]) => [key, createHash("sha256").update(text).digest("hex")]),
    );
  const cases = readFileSync(vectors, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(cases.length).toBeGreaterThan(0);

  for (const vector of cases) {
    const gates = vector.gates.map((g) => ({
      ...g,
      dependsOn: g.depends_on,
      expiresOnChange: g.expires_on_change,
    }));
    const statuses = evaluateGates({
      gates,
      decisions: vector.decisions.map((decision) => ({ ...decision, subjects: digests(decision.subjects) })),
      current: Object.fromEntries(Object.entries(vector.current).map(([id, texts]) => [id, digests(texts)])),
    });

    const found = [...statuses].map(([id, s]) => [
      id,
      { state: s.state, blocking: s.blocking, blocked_by: s.blockedBy },
    ]);
    expect(Object.fromEntries(found)).toEqual(vector.expected.gates);
    for (const [operation, expected] of Object.entries(vector.expected.authorized)) {
      expect(authorize({ gates, statuses, operation }).authorized).toBe(expected);
    }
  }
});

describe("a gate that does not expire on change", () => {
  const lasting = gate("g", { expiresOnChange: false });

  test("stays satisfied when a subject changes or is added", () => {
    expect(stateOf(lasting, { a: "1" }, { a: "2", b: "1" })).toBe("satisfied");
  });

  test("is stale when a subject is missing", () => {
    expect(stateOf(lasting, { a: "1" }, {})).toBe("stale");
    expect(stateOf(lasting, { a: "1", b: "1" }, { a: "1" })).toBe("stale");
    expect(stateOf(lasting, { b: "1" }, { b: "1" })).toBe("stale");
  });
});

test("an approval of nothing satisfies nothing", () => {
  expect(stateOf(gate("g", { binds: [] }), {}, {})).toBe("stale");
});

test("an approval holds exactly when the subjects are the same", () => {
  const keys = fc.constantFrom("a", "b", "constructor", "__proto__", "0");
  const subjects = fc
    .array(fc.tuple(keys, fc.constantFrom("1", "2")), { minLength: 1 })
    .map(Object.fromEntries);
  const sorted = (record) => JSON.stringify(Object.entries(record).sort());

  fc.assert(
    fc.property(subjects, subjects, (before, now) => {
      const state = stateOf(gate("g", { binds: [] }), before, now);
      expect(state).toBe(sorted(before) === sorted(now) ? "satisfied" : "stale");
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a block reaches the end of a chain of 100,000 gates, given in any order", () => {
  const gates = Array.from({ length: 100_000 }, (_, n) =>
    gate(`g${n}`, { dependsOn: n ? [`g${n - 1}`] : [] }),
  );
  const statuses = evaluateGates({
    gates: gates.toReversed(),
    decisions: gates.slice(1).map(({ id }) => approved(id)),
    current: Object.fromEntries(gates.map(({ id }) => [id, { a: "1" }])),
  });

  expect(statuses.get("g99999")).toMatchObject({ state: "blocked_upstream", blockedBy: ["g99998"] });
});

test.for([
  ["a cycle", [gate("a", { dependsOn: ["b"] }), gate("b", { dependsOn: ["a"] })]],
  ["an unknown dependency", [gate("a", { dependsOn: ["b"] })]],
  ["a repeated id", [gate("a"), gate("a")]],
])("%s is refused", ([, gates]) => {
  expect(() => evaluateGates({ gates, decisions: [], current: {} })).toThrow(
    expect.objectContaining({ code: "GATES_INVALID" }),
  );
});
