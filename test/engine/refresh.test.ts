import { check, review, ship, stateOf, step, test } from "../support/session.ts";

test.concurrent("only the stale check runs again, and uses no visit", async ({ session, expect }) => {
  const { project, files, trail } = await session([
    step("build"),
    check("x", "a"),
    check("y", "b"),
    review(),
  ]);
  await project.run();
  files.write({ b: "2" });
  await project.resume();
  await project.resolve("build", "done");

  expect((await project.resume()).steps.map(({ visits }) => visits)).toEqual([1, 1, 1, 1]);
  expect(trail()).toBe("build x y y");
});

test.concurrent("a last refresh catches a step that broke a checked file", async ({ session, expect }) => {
  const { project, files, trail } = await session([check("tests", "a"), step("edit", "echo bad > a")]);

  expect((await project.run()).status).toBe("failed");
  files.write({ a: "mended" });
  expect((await project.resume()).status).toBe("succeeded");
  expect(trail()).toBe("tests edit tests tests");
});

test.concurrent("checks that keep voiding each other fail the run", async ({ session, expect }) => {
  const { project } = await session([
    step("x", "echo >> b", { gate: { binds: ["a"] } }),
    step("y", "echo >> a", { gate: { binds: ["b"] } }),
  ]);

  expect((await project.run()).reason).toContain("went stale three times");
});

test.concurrent("a check that edits its subjects gets one more try", async ({ session, expect }) => {
  const { project, trail } = await session([
    step("format", "echo tidy > a", { gate: { binds: ["a"] } }),
    step("grow", "echo >> b", { gate: { binds: ["b"] } }),
  ]);

  expect((await project.run()).reason).toContain("b changed");
  expect(trail()).toBe("format format grow grow");
});

test.concurrent("on.stale routes once, and then the gate waits", async ({ session, expect }) => {
  const { project, files, trail } = await session([
    step("draft"),
    review({}, { on: { stale: "draft" } }),
    ship,
  ]);
  await project.run();
  await project.decide("review", "approved");
  files.write({ a: "2" });
  await project.resume();

  expect((await project.resume()).status).toBe("waiting");
  expect(trail()).toBe("draft draft");
});

test.concurrent("on.stale can end the run without its effect", async ({ session, expect }) => {
  const { project, files, trail } = await session([review({}, { on: { stale: "$done" } }), ship]);
  await project.run();
  await project.decide("review", "approved");
  files.write({ a: "2" });

  expect((await project.resume()).status).toBe("succeeded");
  expect([trail(), (await project.authorize("ship")).authorized]).toEqual(["", false]);
});

test.concurrent("a gate is void once its subject is gone, even if it never expires", async ({
  session,
  expect,
}) => {
  const { project, files } = await session([review({ expires_on_change: false }), ship]);
  await project.run();
  await project.decide("review", "approved");
  files.write({ a: "2" });
  expect((await project.authorize("ship")).authorized).toBe(true);

  files.remove("a");
  expect(await project.resume()).toMatchObject({
    status: "waiting",
    next: expect.arrayContaining(["proviso why review"]),
  });
});

test.concurrent("an approval of a step's output lapses when the output changes", async ({
  session,
  expect,
}) => {
  const { project, files, trail } = await session([
    step("plan", "cat b", { gate: { binds: ["b"] } }),
    review({ binds: ["step:plan"] }),
    ship,
  ]);
  await project.run();
  await project.decide("review", "approved");
  files.write({ b: "2" });

  expect(stateOf(await project.resume(), "review")).toBe("stale");
  expect(trail()).toBe("plan plan");
});

test.concurrent("a succeeded run guards day after day, and exits by its gates", async ({
  session,
  expect,
}) => {
  const { project, files, trail } = await session([
    check("tests", "b"),
    review({ depends_on: ["tests"] }),
    ship,
  ]);
  await project.run();
  await project.decide("review", "approved");
  await project.resume();

  files.write({ b: "bad" });
  expect(await files.run("resume", "--json")).toMatchObject({ code: 1, json: { status: "succeeded" } });
  files.write({ b: "2" });
  expect((await files.run("resume")).code).toBe(3);
  await project.decide("review", "approved");
  expect((await files.run("resume")).code).toBe(0);
  expect(trail()).toBe("tests ship tests tests");
});

test.concurrent("a stale effect is not repeated, and resume is not offered as its cure", async ({
  session,
  expect,
}) => {
  const { project, files, trail } = await session([
    check("tests", "a", {}, { grants: ["ship"] }),
    check("ship", "b", { requires: "ship" }),
  ]);
  await project.run();
  files.write({ b: "2" });

  expect((await project.resume()).next).toEqual(["proviso diff ship", 'proviso waive ship -m "REASON"']);
  // The effect reads b, so the check that grants it binds b too.
  expect(trail()).toBe("tests ship tests");
});

test.concurrent("a reproducer is not run again, and its drift holds the run", async ({ session, expect }) => {
  const { project, files, trail } = await session([
    step("repro", "exit 1", { expect: "fail", gate: { binds: ["a"] } }),
    step("fix", "echo weakened > a"),
  ]);

  expect((await project.run()).waiting).toMatchObject([{ step: "repro" }]);
  files.write({ a: "1" });
  expect((await project.resume()).status).toBe("succeeded");
  expect(trail()).toBe("repro fix");
});

test.concurrent.for([
  ["success", "true"],
  ["a missing program in a shell", "no-such-program"],
  ["a missing program", ["no-such-program"]],
  ["a file that cannot be run", "./a"],
  ["a signal", "kill -9 $$"],
  ["a timeout", "sleep 30"],
])("under expect: fail, %s reproduces nothing", async ([, run], { session, expect }) => {
  const { project } = await session([
    { id: "repro", run, expect: "fail", timeout: "500ms", gate: { binds: ["b"] } },
  ]);

  expect((await project.run()).status).toBe("failed");
});
