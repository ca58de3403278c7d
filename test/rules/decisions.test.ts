import { describe } from "vitest";
import { test } from "../support/project.ts";
import { agent, approvedRun, exits, onBothStores, review, ship, tests, workflow } from "./support.ts";

const stateOf = (view, gate) => view.gates.find(({ id }) => id === gate).state;

describe.concurrent("a blocking gate before the granting gate", () => {
  test("refuses the operation although the review does not depend on it", async ({ scratch, expect }) => {
    const project = scratch({ ...workflow([tests, review]), a: "bad" });
    await exits(project, 1, "run");
    await exits(project, 0, "approve", "review");

    const refused = await exits(project, 1, "authorize", "ship");
    expect(refused.explanation).toMatch(/tests must hold too.*tests failed: exit 1/);
    expect((await exits(project, 0, "why", "ship")).explanation).toBe(refused.explanation);

    await exits(project, 0, "waive", "tests", "-m", "known");
    await exits(project, 0, "authorize", "ship");
  });

  test("does not count if the run jumped over it", async ({ scratch, expect }) => {
    const manual = { id: "manual", gate: { binds: ["a"] } };
    const project = scratch(
      workflow([{ ...tests, on: { passed: "review", failed: "manual" } }, manual, review, ship]),
    );
    await approvedRun(project);

    await exits(project, 0, "resume");
    expect(project.lines("../effects")).toHaveLength(1);
  });
});

onBothStores((onStore) => {
  test("a person's no stands in a new run, past a cancel, until a person decides again", async ({
    scratch,
    expect,
  }) => {
    const open = { ...review, gate: { ...review.gate, actors: ["human", "agent"] } };
    const project = await onStore(scratch(workflow([open, ship])));
    const { run: rejected } = await exits(project, 3, "run");
    await exits(project, 0, "reject", "review", "-m", "not this", "--run", rejected);
    await exits(project, 0, "cancel", "--run", rejected, agent);

    const newer = await exits(project, 3, "run", agent);
    expect(newer.reason).toBe(`review was rejected by human:tester in run ${rejected}: not this`);
    expect((await exits(project, 1, "approve", "review", agent)).error.code).toBe("GATE_ACTOR_NOT_PERMITTED");
    await exits(project, 1, "authorize", "ship", agent);

    await exits(project, 0, "approve", "review");
    await exits(project, 0, "resume", agent);
    expect(project.lines("../effects")).toHaveLength(1);
    await exits(project, 0, "audit");
  });

  test("an older run that was approved says no once those subjects are rejected", async ({
    scratch,
    expect,
  }) => {
    const project = await onStore(scratch(workflow([review, ship], { inputs: { note: { default: "" } } })));
    const older = await approvedRun(project);
    await exits(project, 3, "run", "--input", "note=other");
    await exits(project, 0, "reject", "review", "--run", (await exits(project, 0, "status")).run);

    await exits(project, 1, "authorize", "ship", "--run", older, agent);
    await exits(project, 3, "resume", "--run", older, agent);
    expect(project.lines("../effects")).toEqual([]);
  });

  test("one approval ships once, however many runs wait for it", async ({ scratch, expect }) => {
    const project = await onStore(scratch(workflow([review, ship])));
    const runs = [];
    for (let count = 0; count < 3; count++) runs.push((await exits(project, 3, "run")).run);
    await exits(project, 0, "approve", "review", "--run", runs[1]);

    const results = await Promise.all(runs.map((run) => project.run("resume", "--run", run, agent)));
    expect(results.map(({ code }) => code).sort()).toEqual([0, 3, 3]);
    await exits(project, 3, "run", agent);
    expect(project.lines("../effects")).toHaveLength(1);
    await exits(project, 0, "audit");
  });
});

describe.concurrent("a decision", () => {
  test("against a check stands for those inputs, whatever the files become", async ({ scratch, expect }) => {
    const granting = { ...tests, gate: { binds: ["a"], grants: ["ship"] } };
    const project = scratch(workflow([granting], { inputs: { order: { default: "1" } } }));
    await exits(project, 0, "run");
    await exits(project, 0, "reject", "tests", "-m", "it checks nothing");

    project.write({ a: "2" });
    expect((await exits(project, 3, "run", agent)).reason).toContain("it checks nothing");
    await exits(project, 1, "authorize", "ship");
    expect(project.lines("../checks")).toHaveLength(1);
    await exits(project, 0, "run", "--input", "order=2", agent);

    const { run } = await exits(project, 3, "run", agent);
    await exits(project, 0, "waive", "tests", "-m", "mended", "--run", run);
    await exits(project, 0, "run", agent);
    await exits(project, 0, "authorize", "ship");
  });

  test("against some subjects says nothing about others", async ({ scratch, expect }) => {
    const project = scratch(workflow([review]));
    await exits(project, 3, "run");
    await exits(project, 0, "reject", "review");
    const { run } = await exits(project, 3, "run");

    project.write({ a: "2" });
    expect(stateOf(await exits(project, 3, "resume", "--run", run), "review")).toBe("pending");
    await exits(project, 0, "audit");
  });

  test("comes back with its subjects, and in a new run, which still runs its checks", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(workflow([tests, review]));
    await approvedRun(project);
    await exits(project, 0, "resume");
    project.write({ a: "2" });
    await exits(project, 3, "resume");
    await exits(project, 0, "approve", "review");

    project.write({ a: "1" });
    await exits(project, 0, "authorize", "ship");
    await exits(project, 0, "run", agent);
    expect(project.lines("../checks")).toHaveLength(3);

    project.write({ a: "3" });
    await exits(project, 1, "authorize", "ship");
    await exits(project, 0, "audit");
  });

  const withdrawals = {
    "a later rejection in its run": async (project) => {
      project.write({ a: "2" });
      await exits(project, 0, "reject", "review");
      project.write({ a: "1" });
    },
    "a cancel": (project) => exits(project, 0, "cancel"),
    "a revocation": (project) => exits(project, 0, "revoke"),
    "another plan": (project) => project.write(workflow([review], { description: "new" })),
  };

  test.for(Object.keys(withdrawals))("is not carried past %s", async (name, { scratch, expect }) => {
    const project = scratch(workflow([review]));
    await approvedRun(project);
    await withdrawals[name](project);

    expect(stateOf(await exits(project, 3, "run"), "review")).toBe("pending");
  });

  test("that was carried ends when its own run is cancelled", async ({ scratch, expect }) => {
    const project = scratch(workflow([review]));
    const first = await approvedRun(project);
    await exits(project, 0, "run");
    await exits(project, 0, "cancel", "--run", first);

    expect((await exits(project, 1, "authorize", "ship")).explanation).toContain(
      `run ${first} was cancelled`,
    );
  });

  test("keeps its age when it is carried", async ({ scratch, expect }) => {
    const project = scratch(workflow([{ ...review, gate: { ...review.gate, valid_for: "1ms" } }]));
    await approvedRun(project);

    expect((await exits(project, 3, "run")).reason).toContain("its approval expired");
  });

  test("is refused while the bound workflow file gives another plan", async ({ scratch, expect }) => {
    const all = { id: "review", gate: { binds: ["**"], grants: ["ship"] } };
    const project = scratch(workflow([all, ship]));
    await exits(project, 3, "run");
    const pinned = project.read("proviso.yaml");

    project.write(workflow([all, { ...ship, run: "true" }]));
    expect((await exits(project, 1, "approve", "review")).error).toMatchObject({
      code: "PLAN_MISMATCH",
      message: expect.stringContaining("proviso run"),
    });

    project.write({ "proviso.yaml": `# only a comment\n${pinned}` });
    await exits(project, 0, "approve", "review");
  });
});

describe.concurrent("a replaced plan", () => {
  test.for(["w", "renamed"])(
    "is started again only by a person (the new one is named %s)",
    async (name, { scratch, expect }) => {
      const project = scratch(workflow([review, ship]));
      const old = await approvedRun(project);
      project.write(workflow([{ id: "review", gate: { binds: ["a"] } }], { name }));
      await exits(project, 3, "run");

      expect((await exits(project, 1, "authorize", "ship")).explanation).toContain("replaced");
      project.write(workflow([review, ship]));
      expect((await exits(project, 1, "run", agent)).error.message).toContain("only a person goes back");

      await exits(project, 0, "resume", "--run", old, agent);
      expect(project.lines("../effects")).toHaveLength(1);

      await exits(project, 3, "run");
      await exits(project, 3, "run", agent);
    },
  );
});

test("a no between the granting gate and the effect refuses the operation", async ({ scratch, expect }) => {
  const project = scratch(workflow([review, { id: "security", gate: { binds: ["a"] } }, ship]));
  await approvedRun(project);
  await exits(project, 3, "resume");
  await exits(project, 0, "reject", "security");

  expect((await exits(project, 1, "authorize", "ship")).explanation).toContain("security was rejected");
});

test("a no withdraws an older approval that tolerates changes", async ({ scratch, expect }) => {
  const project = scratch(
    workflow([{ ...review, gate: { ...review.gate, expires_on_change: false } }, ship]),
  );
  const older = await approvedRun(project);
  project.write({ a: "2" });
  await exits(project, 0, "reject", "review", "--run", (await exits(project, 3, "run")).run);
  project.write({ a: "3" });

  await exits(project, 3, "resume", "--run", older, agent);
  expect(project.exists("../effects")).toBe(false);
});
