import fc from "fast-check";
import { expect, test } from "vitest";
import {
  build,
  histories,
  play,
  review,
  type SimulatedRun,
  seeded,
  ship,
  simulate,
  tests,
} from "../../test/support/simulation.ts";
import type { Permission } from "./permission.ts";

type Change = (run: SimulatedRun) => unknown;

const lint = { id: "lint", run: "x", gate: { binds: ["b"] } };

function summarize(permission: Permission): string {
  return permission.allowed ? "allowed" : permission.reasons.map(({ kind }) => kind).join(" ");
}

function endShipWith(behaviour: "fails" | "dies" | "cannot start"): Change {
  return (run) => {
    run.world.behaviours.ship = behaviour;
    run.resume();
  };
}

function startNewPlan({ world }: SimulatedRun): void {
  world.pinned = { workflow: { ...world.pinned.workflow, description: "newer" } };
  world.start();
}

test.for<[string, string, string, Change]>([
  ["nothing changes", "allowed", "allowed", () => {}],
  ["a subject changes", "gate_not_satisfied", "gate_not_satisfied", (run) => run.edit({ a: "2" })],
  ["a subject is deleted", "gate_not_satisfied", "gate_not_satisfied", (run) => delete run.world.files.a],
  ["the gate is waived", "gate_not_satisfied", "gate_not_satisfied", (run) => run.decide("review", "waived")],
  [
    "an earlier check goes stale",
    "earlier_gate_blocks",
    "earlier_gate_blocks",
    (run) => run.edit({ b: "2" }),
  ],
  ["that check is waived", "allowed", "allowed", (run) => run.edit({ b: "2" }).decide("lint", "waived")],
  ["the run is cancelled", "run_cancelled", "run_cancelled", (run) => run.cancel()],
  [
    "the plan is revoked",
    "plan_revoked",
    "plan_revoked",
    (run) => run.world.append({ type: "plan_revoked", plan: run.state.plan.digest }),
  ],
  ["a person starts a newer plan", "plan_replaced", "allowed", startNewPlan],
  ["the effect fails", "failed_before", "failed_before", endShipWith("fails")],
  ["the effect cannot start", "allowed", "allowed", endShipWith("cannot start")],
  ["the effect is killed", "in_doubt", "in_doubt", endShipWith("dies")],
  [
    "a newer run ships",
    "overtaken",
    "overtaken",
    (run) => run.world.start({ n: 2 }).drive().approve().resume(),
  ],
])("if %s after the approval, a caller gets %s and the run's step gets %s", ([, outside, inside, change]) => {
  const run = simulate([lint, review, ship]).approve();
  change(run);

  expect([summarize(run.ask()), summarize(run.ask("ship"))]).toEqual([outside, inside]);
});

test("an operation that no gate grants is refused", () => {
  expect(summarize(simulate([review, ship]).approve().ask(undefined, "deploy"))).toBe("no_grantor");
});

test("any one of several granting gates is enough, unless an earlier one blocks", () => {
  const steps = [review, { ...review, id: "second" }];

  expect(simulate(steps).approve().ask()).toMatchObject({ grant: { gate: "review" } });
  expect(summarize(simulate(steps).approve("second").ask())).toBe("gate_not_satisfied earlier_gate_blocks");
});

test("a second visit to the effect needs a new approval", () => {
  const run = simulate([review, { ...ship, on: { passed: "review" } }])
    .approve()
    .resume();

  expect(summarize(run.ask("ship"))).toBe("approval_used");
  expect(summarize(run.approve().ask("ship"))).toBe("allowed");
});

test("an effect does not start after a build that is out of date", () => {
  const run = simulate([build, lint, review, ship]).approve().edit({ b: "2" }).resume();

  expect(summarize(run.ask("ship"))).toBe("step_outdated");
});

test.for([
  ["staging", "in_doubt"],
  ["prod", "allowed"],
])("while the effect is in doubt for staging, a run for %s gets %s", ([env, summary]) => {
  const { world } = simulate([review, { ...ship, key: "${{ inputs.env }}" }], { ship: "dies" });
  world.start({ env: "staging" }).drive().approve().resume();

  expect(summarize(world.start({ env }).drive().approve().ask("ship"))).toBe(summary);
});

test("in any history, a yes needs a live run, no doubt and passed checks, and ends when a subject changes", () => {
  let allowed = 0;

  const property = fc.property(histories, (moves) => {
    play(moves, ({ runs, files }) => {
      for (const run of runs.filter((one) => one.ask().allowed)) {
        const { a } = files;
        allowed += 1;

        expect(run.state.status).not.toBe("cancelled");
        expect(runs.some(({ state }) => state.uncertain.size > 0)).toBe(false);
        expect(run.evaluate().get(tests.id)?.state).toBe("satisfied");
        expect(run.edit({ a: "never seen" }).ask().allowed).toBe(false);
        expect(run.edit({ a }).ask().allowed).toBe(true);
      }
    });
  });

  fc.assert(property, seeded);
  expect(allowed).toBeGreaterThan(30);
});
