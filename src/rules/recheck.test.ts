import fc from "fast-check";
import { expect, test } from "vitest";
import {
  build,
  histories,
  play,
  review,
  SimulatedProject,
  type SimulatedRun,
  seeded,
  ship,
  simulate,
  tests,
} from "../../test/support/simulation.ts";
import { type AttemptProposal, recheck } from "./recheck.ts";

type Change = (run: SimulatedRun) => unknown;

/** A run that is approved, and about to start `ship`. */
function prepareToShip(): SimulatedRun {
  const expiring = { ...review, gate: { ...review.gate, valid_for: "1h" } };

  return simulate([tests, expiring, { ...ship, lock: "prod" }])
    .approve()
    .resume({ until: "ship" });
}

test("the receipt names the plan's authorization, the approval, the writer and the locks", () => {
  const run = prepareToShip();
  const grant = { operation: "ship", gate: "review", decision: run.state.decisions.get("review")?.event.seq };

  expect(recheck(run, run.propose("ship"))).toEqual({
    kind: "allowed",
    receipt: { authorization: 1, grant, writer: "writer", locks: ["prod"] },
  });
});

test.for<[string, string, Change]>([
  [
    "the plan is revoked",
    "revoked",
    (run) => run.world.append({ type: "plan_revoked", plan: run.state.plan.digest }),
  ],
  ["the run is cancelled", "cancelled", (run) => run.cancel()],
  [
    "the step is entered again",
    "superseded",
    (run) => run.append({ type: "step_entered", step: "ship", visit: 2 }),
  ],
  ["a subject changes", "unauthorized", (run) => run.edit({ a: "2" })],
  ["a subject is deleted", "unauthorized", (run) => delete run.world.files.a],
  ["the approval expires", "unauthorized", (run) => (run.world.now += 3_600_001)],
  ["the person says no", "unauthorized", (run) => run.decide("review", "rejected")],
  [
    "a person says no in another run",
    "unauthorized",
    (run) => run.world.start().decide("review", "rejected"),
  ],
  ["a newer approval replaces the one whose files were copied", "unauthorized", (run) => run.approve()],
  ["a newer run ships", "effect_refused", (run) => run.world.start({ n: 2 }).drive().approve().resume()],
  ["a file that no gate binds changes", "allowed", (run) => run.edit({ b: "2" })],
])("if %s just before the attempt, the result is %s", ([, kind, change]) => {
  const run = prepareToShip();
  const { grant, visit } = run.propose("ship");
  change(run);

  expect(recheck(run, { ...run.propose("ship"), grant, visit }).kind).toBe(kind);
});

test.for<[string, Partial<AttemptProposal>, object]>([
  ["without its lock", { locks: [] }, { kind: "unlocked" }],
  ["without a grant", { grant: undefined }, { kind: "unauthorized" }],
  ["whose pushes are not known", { pushes: { unknown: "Why." } }, { refusal: { kind: "push_unapproved" } }],
])("an attempt %s is refused", ([, change, result]) => {
  const run = prepareToShip();

  expect(recheck(run, { ...run.propose("ship"), ...change })).toMatchObject(result);
});

test.for([
  ["1", "allowed"],
  ["2", "effect_refused"],
])("a push of a commit that holds version %s of the approved version 1 gives %s", ([text, kind]) => {
  const run = prepareToShip();
  const proposal = run.propose("ship");
  const { resolved } = run.edit({ a: text }).propose("ship");

  expect(
    recheck(run, { ...proposal, pushes: { commits: [{ name: "main", id: "abc", resolved }], rewrites: [] } })
      .kind,
  ).toBe(kind);
});

test("an effect that another run began and never settled is in doubt", () => {
  const run = prepareToShip();
  run.begin("ship");
  const other = run.world.start().drive().approve().resume({ until: "ship" });

  expect(recheck(other, other.propose("ship"))).toMatchObject({ refusal: { kind: "in_doubt", run: run.id } });
});

test.for([
  [false, "effect_refused"],
  [true, "allowed"],
] as const)(
  "a plain step that is uncertain in another run, with idempotent: %s, gives %s",
  ([idempotent, kind]) => {
    const { world } = simulate([{ ...build, idempotent }], { build: "dies" });
    const run = world.start().drive("build");

    expect(recheck(run, run.propose("build")).kind).toBe(kind);
  },
);

test.for([
  ["run", { kind: "allowed", receipt: { reservation: { budget: "llm" } } }],
  ["day", { kind: "budget_refused", refusal: { code: "BUDGET_EXCEEDED" } }],
] as const)("in a budget with the scope %s, another run's reservation gives %j", ([scope, result]) => {
  const budgets = { llm: { max: "1.00", currency: "USD", scope } };
  const world = new SimulatedProject([{ ...build, spend: { budget: "llm", max: "0.60" } }], { budgets });
  world.start().drive("build").begin("build");
  const run = world.start().drive("build");

  expect(recheck(run, run.propose("build"))).toMatchObject(result);
});

test("in any history, an effect starts only on an approval of the present bytes that no other run has used", () => {
  let effects = 0;

  const property = fc.property(histories, (moves) => {
    const users = new Map<string, string>();
    const seen = new Set<object>();

    play(moves, ({ runs, files }) => {
      for (const run of runs) {
        for (const { intent } of run.state.attempts.filter(
          ({ intent }) => intent.step === "ship" && !seen.has(intent),
        )) {
          const granting = JSON.parse(run.rows[(intent.receipt.grant?.decision ?? 0) - 1].body);
          const approval = `${granting.origin?.run ?? run.id}:${granting.origin?.event ?? granting.seq}`;

          expect(granting).toMatchObject({ decision: "approved", digest: run.subjects("review").digest });
          expect(files.a).not.toBe("bad");
          expect(users.get(approval) ?? run.id).toBe(run.id);
          expect(runs.filter((other) => other !== run && other.state.uncertain.size > 0)).toEqual([]);

          users.set(approval, run.id);
          seen.add(intent);
          effects += 1;
        }
      }
    });
  });

  fc.assert(property, seeded);
  expect(effects).toBeGreaterThan(15);
});
