import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { createExtractor } from "../../documents/extractor.ts";
import { adoptCard } from "../card/load.ts";
import { execute } from "./execute.ts";

async function run(spec, values = {}, host = {}) {
  const metadata = { name: "example", version: "1.0.0" };
  const inputs = { a: { type: "json" }, extra: { type: "json", required: false } };
  const card = { apiVersion: "proviso/v1", kind: "Verifier", metadata, spec: { inputs, ...spec } };
  const evidence = Object.entries(values).map(([slot, value]) => [
    slot,
    { kind: "json", value, declaration: { kind: "json", value } },
  ]);
  const { verifier } = await adoptCard(card, ".");

  return execute(verifier, new Map(evidence), {
    extractor: createExtractor({}),
    deployments: {},
    env: {},
    routes: {},
    ...host,
  });
}

const must = (id, check) => ({ id, statement: id, check: { kind: "assert", ...check } });
const present = (id, path) => must(id, { path, operator: "is_not_null" });
const code = (body, inputs) => ({
  kind: "code",
  runtime: "javascript",
  entrypoint: "f",
  source: { inline: `function f(given) { ${body} }` },
  inputs,
});
const outcomes = ({ requirements }) =>
  Object.fromEntries(requirements.map(({ id, outcome }) => [id, outcome]));
const never = { path: "inputs.a", operator: "equals", expected: "never" };

describe("a path", () => {
  const judged = async (check, a) => (await run({ requirements: [must("r", check)] }, { a })).requirements[0];

  test.for([
    [{ path: "inputs.a.b", operator: "not_equals", expected: 1 }, {}, "inconclusive"],
    [{ path: "inputs.a.b", operator: "is_null" }, {}, "inconclusive"],
    [{ path: "inputs.a.b", operator: "is_null" }, { b: null }, "passed"],
    [{ path: "inputs.a.constructor", operator: "is_not_null" }, {}, "inconclusive"],
    [{ path: "inputs.a[1]", operator: "is_not_null" }, [1], "inconclusive"],
    [{ path: "inputs.extra", operator: "is_null" }, 1, "passed"],
    [{ each: "inputs.a", operator: "is_positive" }, [], "passed"],
    [{ each: "inputs.a", operator: "is_positive" }, 1, "inconclusive"],
    [{ each: "inputs.a", operator: "is_positive" }, [1, -1], "failed"],
    [{ each: "inputs.a", operator: "is_positive" }, [-1, "1"], "inconclusive"],
    [{ each: "inputs.a[*].n", operator: "is_positive" }, [{ n: 1 }, {}], "inconclusive"],
    [{ each: "inputs.a[*][*]", operator: "is_positive" }, [[1], 2], "inconclusive"],
  ])("%j on %j is %s", async ([check, a, outcome]) => {
    expect((await judged(check, a)).outcome).toBe(outcome);
  });

  test("with nested wildcards gives one flat array", async () => {
    const check = { each: "inputs.a[*].n[*]", operator: "is_truthy" };

    expect((await judged(check, [{ n: [1, [2]] }, { n: [] }, { n: [3] }])).actual).toEqual([1, [2], 3]);
  });
});

test("a failed step blocks only what reads its output, and results keep the order of the stages", async () => {
  const outcome = await run(
    {
      steps: [
        {
          id: "reads",
          action: code("return 1", { x: "steps.broken.output" }),
          requirements: [present("of-reader", "inputs.a")],
        },
        { id: "broken", action: code("throw new Error('no')"), retries: 3 },
        {
          id: "after",
          depends_on: ["broken"],
          action: code("return 2"),
          requirements: [present("of-after", "steps.after.output")],
        },
      ],
      requirements: [must("status", { path: "steps.broken.status", operator: "equals", expected: "failed" })],
    },
    { a: 1 },
  );

  expect(outcome.steps.map(({ id, status, attempts }) => [id, status, attempts])).toEqual([
    ["broken", "failed", 1],
    ["reads", "skipped", 0],
    ["after", "succeeded", 1],
  ]);
  expect(Object.entries(outcomes(outcome))).toEqual([
    ["of-reader", "inconclusive"],
    ["of-after", "passed"],
    ["status", "passed"],
  ]);
});

test("a false condition makes what follows not applicable, unless a failure applies too", async () => {
  const outcome = await run(
    {
      steps: [
        { id: "off", when: never, action: code("return 1") },
        { id: "below", action: code("return 1", { x: "steps.off.output" }) },
        { id: "broken", action: code("throw 1") },
        { id: "both", when: never, action: code("return 1", { x: "steps.broken.output" }) },
        { id: "unclear", when: { path: "inputs.a.b", operator: "is_null" }, action: code("return 1") },
      ],
      requirements: ["off", "below", "both", "unclear"].map((id) => present(`r-${id}`, `steps.${id}.output`)),
    },
    { a: 1 },
  );

  expect(outcomes(outcome)).toEqual({
    "r-off": "not_applicable",
    "r-below": "not_applicable",
    "r-both": "inconclusive",
    "r-unclear": "inconclusive",
  });
});

test("a step can depend on how an earlier step's requirement came out", async () => {
  const when = { path: "steps.first.requirements.small.outcome", operator: "equals", expected: "failed" };
  const small = must("small", { path: "steps.first.output", operator: "less_than", expected: 5 });
  const steps = [
    { id: "first", action: code("return given.a", { a: "inputs.a" }), requirements: [small] },
    { id: "second", when, action: code("return 1") },
  ];

  expect((await run({ steps }, { a: 1 })).steps[1].status).toBe("skipped");
  expect((await run({ steps }, { a: 9 })).steps[1].status).toBe("succeeded");
});

test("a timeout is retried, and then fails the step", async () => {
  const steps = [{ id: "slow", action: code("for (;;);"), timeout_seconds: 1, retries: 1 }];
  const outcome = await run({ steps, requirements: [present("r", "steps.slow.output")] }, { a: 1 });

  expect(outcome.steps[0]).toMatchObject({ status: "failed", attempts: 2 });
  expect(outcome.verdict).toBe("inconclusive");
});

test("a pass may cite only a slot that the check's inputs derive from", async () => {
  const citing = (slot) => ({
    id: slot,
    statement: slot,
    check: code(
      `return { outcome: "passed", reason: "ok", citations: [{ slot: "${slot}", locator: { json_pointer: "" } }] }`,
      { x: "steps.copy.output" },
    ),
  });
  const steps = [{ id: "copy", action: code("return given.a", { a: "inputs.a" }) }];

  expect(
    outcomes(await run({ steps, requirements: [citing("a"), citing("extra")] }, { a: 1, extra: 2 })),
  ).toEqual({
    a: "passed",
    extra: "inconclusive",
  });
});

test.for([
  ["hash", createHash("sha256").update('"private"').digest("hex")],
  ["redact", undefined],
])("context_capture: %s keeps the value out of the requirement", async ([mode, actual]) => {
  const requirements = [must("r", { path: "inputs.a", operator: "equals", expected: "other" })];
  const [result] = (await run({ context_capture: mode, requirements }, { a: "private" })).requirements;

  expect(result.actual).toBe(actual);
  expect(JSON.stringify(result)).not.toContain("private");
});
