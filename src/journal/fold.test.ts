import fc from "fast-check";
import { expect, test } from "vitest";
import {
  agent,
  build,
  histories,
  person,
  play,
  review,
  SimulatedProject,
  type SimulatedRun,
  seeded,
  ship,
  simulate,
  tests,
} from "../../test/support/simulation.ts";
import { auditRun } from "./audit/run.ts";
import type { RunFact } from "./events.ts";
import { foldRun } from "./fold.ts";
import { stepState } from "./state.ts";

const stopped = (status: string, more = {}) => ({ type: "run_stopped", status, ...more }) as RunFact;
const resumed: RunFact = { type: "run_resumed" };
const cancelled: RunFact = { type: "run_cancelled", keeps_doubt: true };

function fold(facts: readonly RunFact[]) {
  const run = new SimulatedProject([tests, review, ship]).start();
  for (const fact of facts) run.append(fact);

  return foldRun(run.id, run.stored);
}

test.for<[string, string, RunFact[]]>([
  ["has only started", "running", []],
  ["stops to wait", "waiting", [stopped("waiting")]],
  ["is resumed after a failure", "running", [stopped("failed"), resumed]],
  ["is resumed after success", "succeeded", [stopped("succeeded"), resumed, stopped("failed")]],
  ["is cancelled after success", "cancelled", [stopped("succeeded"), cancelled]],
  ["is resumed after a cancel", "cancelled", [cancelled, resumed, stopped("succeeded")]],
])("a run that %s has the status %s", ([, status, facts]) => {
  expect(fold(facts)?.status).toBe(status);
});

test.for([
  [{ cause: "interrupt", reason: "any words" }, "interrupt"],
  [{ reason: "it was interrupted" }, "interrupt"],
  [{ reason: "tests failed: it was interrupted" }, undefined],
] as const)("a stop that is stored as %j has the cause %s", ([stop, cause]) => {
  expect(fold([stopped("failed", stop)])?.stop?.cause).toBe(cause);
});

test("resuming a failed step opens a new round of the same visit", () => {
  const run = simulate([build], { build: "fails" }).resume();

  expect(stepState(run.state, "build").visits).toBe(1);
  expect(run.state.attempts.map(({ number, failures }) => [number, failures])).toEqual([
    [1, 0],
    [2, 0],
  ]);
});

test.for([
  ["ship", person, true, 1],
  ["build", person, true, 0],
  ["build", agent, true, 1],
  ["ship", person, undefined, 0],
  ["ship", agent, undefined, 1],
] as const)(
  "cancelling an uncertain %s as %s, with keeps_doubt %s, leaves %i in doubt",
  ([id, actor, keeps_doubt, count]) => {
    const run = simulate([build, review, ship], { [id]: "dies" })
      .approve()
      .resume();
    run.append({ type: "run_cancelled", keeps_doubt }, actor);

    expect(run.state.uncertain.size).toBe(count);
    expect([...run.project.history.workflows.values()][0].open.size).toBe(count);
  },
);

test.for<[string, (run: SimulatedRun) => object]>([
  ["starts again", (run) => run.state.started],
  ["enters a step that its plan lacks", () => ({ type: "step_entered", step: "other", visit: 1 })],
  ["settles an attempt that never began", () => ({ type: "settlement", attempt: 9, outcome: "passed" })],
  ["resolves a step that has no result", () => ({ type: "outdated_resolved", step: "ship", answer: "done" })],
  [
    "builds a decision on one that is not its gate's last",
    () => ({ type: "decision", gate: "review", base: 1 }),
  ],
  ["has an event of an unknown type", () => ({ type: "other" })],
])("a run cannot be folded if it %s", ([, makeFact]) => {
  const run = simulate([tests, review, ship]);

  expect(() => run.append(makeFact(run) as RunFact)).toThrow(TypeError);
});

test("replaying any stored history gives the state that was built event by event, and passes the audit", () => {
  const property = fc.property(histories, (moves) => {
    for (const { id, stored, state } of play(moves).runs) {
      const replayed = foldRun(id, stored, state.plan);

      expect(replayed).toEqual(state);
      expect(auditRun(id, stored).findings).toEqual([]);
    }
  });

  fc.assert(property, { ...seeded, numRuns: 15 });
});

test("a journal with any one event removed, repeated or changed is broken", () => {
  const { id, stored } = simulate([tests, review, ship]).approve().resume();

  for (const [index, row] of stored.rows.entries()) {
    for (const replacement of [[], [row, row], [{ ...row, body: row.body.replace("2026", "2025") }]]) {
      const rows = stored.rows.toSpliced(index, 1, ...replacement);

      expect(() => foldRun(id, { ...stored, rows })).toThrow(
        expect.objectContaining({ code: "JOURNAL_BROKEN" }),
      );
    }
  }
});
