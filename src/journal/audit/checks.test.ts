import { expect, test } from "vitest";
import { computeJsonDigest } from "../../core/digest.ts";
import { linkEvent } from "../chain.ts";
import type { Head } from "../row.ts";
import { auditRun } from "./run.ts";

const llm = { max: "1.00", currency: "USD" };
const held = (amount: string) => ({ budget: "llm", amount, currency: "USD", tokens: 0 });

/** The causes of the findings for a run whose one agent step, with no `spend`, starts with that reservation. */
function audit(format: 2 | undefined, budgets: object, reservation: object | undefined): string[] {
  const agents = { it: { use: "codex" } };
  const pinned = { workflow: { name: "w", agents, budgets, steps: [{ id: "a", agent: { prompt: "Go." } }] } };
  const plan = computeJsonDigest(pinned);
  const receipt = { authorization: 1, writer: "w", reservation };
  const facts = [
    { type: "run_started", plan, pinned, inputs: {}, format },
    { type: "step_entered", step: "a", visit: 1 },
    { type: "intent", attempt: 1, plan, step: "a", visit: 1, receipt },
  ];

  let head: Head | undefined;
  const rows = facts.map((fact) => {
    const { row } = linkEvent("r", head, fact, { at: "2026-01-01T00:00:00.000Z", actor: "human:a" });
    head = { count: row.seq, hash: row.hash };
    return row;
  });

  return auditRun("r", { head, rows }).findings.map(({ cause }) => cause);
}

test.for([
  [undefined, { llm }, undefined, []],
  [undefined, { llm, other: llm }, undefined, []],
  [undefined, { llm }, held("1.00"), []],
  [undefined, { llm }, held("1.01"), ["evidence"]],
  [2, { llm }, held("1.00"), []],
  [2, { llm }, undefined, ["unpinned"]],
] as const)(
  "in format %s under %j, a model call that reserves %j gives %j",
  ([format, budgets, reservation, causes]) => {
    expect(audit(format, budgets, reservation)).toEqual(causes);
  },
);
