import { expect, test } from "vitest";
import { computeJsonDigest } from "../core/digest.ts";
import { compile } from "./compile.ts";
import { parseWorkflow } from "./parse.ts";

const planOf = (text) => compile({ workflow: parseWorkflow(`name: w\n${text}`, "w.yaml").document });

test("the digest covers the document as written, with no default in it", () => {
  const plan = planOf("steps: [{id: a, run: x}]");

  expect(plan.digest).toBe(computeJsonDigest({ workflow: { name: "w", steps: [{ id: "a", run: "x" }] } }));
  expect(plan.steps[0]).toMatchObject({ maxVisits: 10, retries: 0, timeoutMs: 3_600_000, idempotent: false });
});

test("steps inside parallel hold what they inherit", () => {
  const { byId } = planOf(`
env: {A: top, B: top, C: top}
steps:
  - {id: ok, gate: {binds: a, grants: ship}}
  - id: group
    gate: {binds: a}
    env: {B: group, C: group}
    timeout: 1m
    each: {in: [1]}
    parallel:
      - {id: check, run: x, env: {C: own}}
      - {id: effect, run: x, requires: ship}
      - {id: safe, run: x, requires: ship, idempotent: true}`);

  expect(byId.get("group").each).toBeUndefined();
  expect(byId.get("check")).toMatchObject({
    position: 1,
    parent: "group",
    env: { A: "top", B: "group", C: "own" },
    timeoutMs: 60_000,
    idempotent: true,
    each: { concurrency: 4 },
  });
  expect(byId.get("effect")).toMatchObject({ idempotent: false, each: { concurrency: 1 } });
  expect(byId.get("safe").idempotent).toBe(true);
});

test("only human and granting gates inherit", () => {
  const { gates } = planOf(`steps:
  - {id: a, run: x, gate: {binds: [a, "!b", "git:."], level: advisory_signal}}
  - {id: b, run: x, gate: {binds: a, grants: go}}
  - {id: c, gate: {binds: a}}
  - {id: d, gate: {binds: a, inherit: false}}`);

  expect(gates.map(({ gate }) => gate.inherits)).toEqual([false, true, true, false]);
  expect(gates[0].gate).toMatchObject({
    enforcement: "advisory",
    binds: [
      { kind: "path", text: "a" },
      { kind: "exclude", text: "b" },
      { kind: "git", text: "." },
    ],
  });
});

test("an output is read through a template, an each or a subject", () => {
  const { steps } = planOf(`steps:
  - {id: a, run: x}
  - {id: b, run: x}
  - {id: c, run: x}
  - {id: d, run: x}
  - {id: e, call: f, with: {k: ["\${{ steps.a.output.x }}", "\${{ steps.d.status }}"]}, each: {in: steps.b.output}, gate: {binds: "step:c"}}`);

  expect(steps.map((step) => step.outputIsRead)).toEqual([true, true, true, false, false]);
});

test.each([
  ["inputs.l[0]", { kind: "value", path: "inputs.l[0]" }],
  ["${{ inputs.l }}", { kind: "value", path: "inputs.l" }],
  ["items.json", { kind: "file", path: "items.json" }],
  [{ files: "*.md" }, { kind: "files", binds: [{ kind: "path", text: "*.md" }] }],
])("each.in %j is understood", (source, expected) => {
  const plan = planOf(`inputs: {l: }\nsteps: [{id: a, run: x, each: {in: ${JSON.stringify(source)}}}]`);

  expect(plan.steps[0].each.source).toEqual(expected);
});

test("numbers and booleans in commands and env keep their spelling", () => {
  const { steps } = planOf("steps: [{id: 1, run: [x, 1.10, 007, True], env: {V: 1e3}}, {id: b, run: true}]");

  expect(steps[0]).toMatchObject({ action: { command: ["x", "1.10", "007", "True"] }, env: { V: "1e3" } });
  expect(steps[1].action.command).toBe("true");
});
