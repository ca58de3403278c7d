import { check, review, ship, stateOf, step, test } from "../support/session.ts";

const heed = { env: { WHY: "${{ feedback }}" } };

test.concurrent("a failed check sends its output back, until the work is mended", async ({
  session,
  expect,
}) => {
  const { project, files, trail } = await session([
    step("draft", 'if [ -z "$WHY" ]; then echo bad line > a; else echo "$WHY" > why; echo ok > a; fi', heed),
    check("tests", "a", { on: { failed: "draft" } }),
  ]);

  expect((await project.run()).status).toBe("succeeded");
  expect(trail()).toBe("draft tests draft tests");
  expect(files.read("why")).toBe("bad line\n");
});

test.concurrent("a loop ends at max_visits, and says so", async ({ session, expect }) => {
  const { project, trail } = await session([step("spin", "true", { max_visits: 3, on: { passed: "spin" } })]);
  const view = await project.run();

  expect(view).toMatchObject({ status: "failed", reason: expect.stringContaining("max_visits of 3") });
  expect(view.next).toEqual(["proviso run"]);
  expect((await project.resume()).status).toBe("failed");
  expect(trail()).toBe("spin spin spin");
});

test.concurrent("a request for changes fires once, with its comment", async ({ session, expect }) => {
  const { project, files, trail } = await session([
    step("draft", 'echo "$WHY" > why', heed),
    review({}, { on: { changes_requested: "draft" } }),
  ]);
  await project.run();
  await project.decide("review", "changes_requested", { comment: "shorter" });
  await project.resume();

  expect((await project.resume()).waiting).toEqual([{ step: "review", visit: 2, for: "decision" }]);
  expect([trail(), files.read("why")]).toEqual(["draft draft", "shorter\n"]);

  expect((await project.decide("review", "changes_requested", { comment: "shorter" })).recorded).toBe(true);
  await project.resume();
  expect(trail()).toBe("draft draft draft");
});

test.concurrent("a failed advisory gate is reported, and the run goes on", async ({ session, expect }) => {
  const { project, trail } = await session(
    [check("lint", "a", {}, { level: "advisory_signal" }), step("end")],
    {
      a: "bad",
    },
  );
  const view = await project.run();

  expect([view.status, stateOf(view, "lint"), trail()]).toEqual(["succeeded", "rejected", "lint end"]);
});

test.concurrent("resume tries the failed step again, and no earlier one", async ({ session, expect }) => {
  const { project, files, trail } = await session([step("one"), step("two", "test -e ok")]);

  expect((await project.run()).next).toEqual(["proviso log two", "proviso resume"]);
  files.write({ ok: "" });
  expect((await project.resume()).status).toBe("succeeded");
  expect(trail()).toBe("one two two");
});

test.concurrent("a failed check can hand over to a person", async ({ session, expect }) => {
  const { project } = await session(
    [
      check("tests", "a", { on: { failed: "triage", passed: "$done" } }),
      { id: "triage", gate: { binds: ["a"] }, on: { passed: "$fail" } },
    ],
    { a: "bad" },
  );

  expect((await project.run()).waiting).toEqual([{ step: "triage", visit: 1, for: "decision" }]);
});

test.concurrent("a failed check can start a rollback that was approved", async ({ session, expect }) => {
  const { project, trail } = await session(
    [
      review(),
      ship,
      check("smoke", "b", { on: { failed: "rollback", passed: "$done" } }),
      step("rollback", "true", { requires: "ship", on: { passed: "$fail" } }),
    ],
    { b: "bad" },
  );
  await project.run();
  await project.decide("review", "approved");

  expect((await project.resume()).status).toBe("failed");
  expect(trail()).toBe("ship smoke smoke rollback");
});

test.concurrent("on.failed is no way round a check that the grant depends on", async ({
  session,
  expect,
}) => {
  const { project, trail } = await session(
    [check("tests", "a", { on: { failed: "ship" } }), review({ depends_on: ["tests"] }), ship],
    { a: "bad" },
  );
  await project.run();
  await project.decide("review", "approved");

  expect((await project.resume()).status).not.toBe("succeeded");
  expect(trail()).not.toContain("ship");
});

test.concurrent("a waiver lets the run past a check, and grants nothing", async ({ session, expect }) => {
  const { project, trail } = await session([check("tests", "a"), review({ depends_on: ["tests"] }), ship], {
    a: "bad",
  });
  await project.run();
  await expect(project.decide("tests", "approved")).rejects.toMatchObject({ code: "GATE_IS_A_CHECK" });
  await expect(project.decide("tests", "waived")).rejects.toMatchObject({ code: "COMMENT_REQUIRED" });
  await project.decide("tests", "waived", { comment: "flaky" });
  await project.decide("review", "waived", { comment: "away" });

  expect(await project.resume()).toMatchObject({
    status: "waiting",
    reason: expect.stringContaining("grants nothing"),
    next: ["proviso diff review", "proviso approve review", "proviso resume"],
  });

  await project.decide("review", "approved");
  await project.resume();
  expect(trail()).toBe("tests ship");
});

test.concurrent("a person's rejection of a check stands until a waiver", async ({ session, expect }) => {
  const { project, files, trail } = await session([check("tests", "b"), review(), ship]);
  await project.run();
  await project.decide("tests", "rejected");
  await project.decide("review", "approved");
  files.write({ b: "2" });

  expect((await project.resume()).next).toContain('proviso waive tests -m "REASON"');
  expect(trail()).toBe("tests");

  await project.decide("tests", "waived", { comment: "fine" });
  expect((await project.resume()).status).toBe("succeeded");
});

test.concurrent("an effect that only a check grants fails on its second visit", async ({
  session,
  expect,
}) => {
  const { project, trail } = await session([
    check("tests", "a", {}, { grants: ["ship"] }),
    ship,
    step("smoke", "false", { on: { failed: "tests" } }),
  ]);

  expect(await project.run()).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("already run"),
  });
  expect(trail()).toBe("tests ship smoke");
});
