import { until } from "../support/project.ts";
import { proviso, review, step, test } from "../support/session.ts";

const never = () => new Promise(() => {});

test.concurrent("a handler gets its input with its types, and its result is the output", async ({
  session,
  expect,
}) => {
  const got: unknown[] = [];
  const { project } = await session(
    [
      { id: "find", call: "find" },
      { id: "use", call: "use", each: { in: "steps.find.output.ids" }, with: { id: "${{ item }}" } },
    ],
    {},
    { handlers: { find: () => ({ ids: [1, 2] }), use: (input) => void got.push(input) } },
  );

  expect((await project.run()).status).toBe("succeeded");
  expect(got).toEqual([{ id: 1 }, { id: 2 }]);
});

test.concurrent.for([
  ["throws", "failed", () => Promise.reject(new Error("no"))],
  ["throws what has no text", "failed", () => Promise.reject(Object.create(null))],
  ["returns what JSON cannot hold", "succeeded", () => "\ud800"],
  ["outlasts its timeout", "uncertain", never],
] as const)("a handler that %s leaves the run %s", async ([, status, f], { session, expect }) => {
  const { project } = await session([{ id: "x", call: "f", timeout: "200ms" }], {}, { handlers: { f } });

  expect((await project.run()).status).toBe(status);
});

test.concurrent("a program that lacks the handler leaves the step for one that has it", async ({
  session,
  expect,
}) => {
  let calls = 0;
  const { project, files, trail } = await session(
    [
      review(),
      { id: "ship", call: "ship", requires: "ship", on: { failed: "undo", passed: "$done" } },
      step("undo"),
    ],
    {},
    { handlers: { ship: () => ++calls } },
  );
  await project.run();
  await project.decide("review", "approved");

  expect((await files.run("resume", "--json")).json.error?.code).toBe("HANDLER_NOT_FOUND");
  expect((await files.run("status", "--json")).json.status).toBe("waiting");
  expect((await project.resume()).status).toBe("succeeded");
  expect([calls, trail()]).toEqual([1, ""]);
});

test.concurrent("a program can cancel the run that it is driving", async ({ session, expect }) => {
  const { project, trail } = await session([step("x", "sleep 30"), step("y")]);
  const running = project.run();
  await until(trail);

  await expect(project.resume()).rejects.toMatchObject({ code: "RUN_BUSY" });
  await project.cancel();
  expect([(await running).status, trail()]).toEqual(["cancelled", "x"]);
});

test.concurrent("a signal interrupts a check, which resume runs again", async ({ session, expect }) => {
  const { project, files, trail } = await session([
    step("x", "test -e ok || sleep 30", { gate: { binds: ["a"] } }),
  ]);
  const stop = new AbortController();
  const running = project.run("proviso.yaml", { signal: stop.signal });
  await until(trail);
  stop.abort();

  expect(await running).toMatchObject({ status: "failed", reason: "it was interrupted" });
  files.write({ ok: "" });
  expect((await project.resume()).status).toBe("succeeded");
});

test.concurrent("a folder that does not exist is refused, not made", async ({ scratch, expect }) => {
  const files = scratch();

  await expect(proviso.open({ dir: files.path("typo") })).rejects.toMatchObject({
    code: "PROJECT_NOT_FOUND",
  });
});

test.concurrent("a no-break space in a pasted workflow is named", async ({ session, expect }) => {
  const { project } = await session([], { "pasted.yaml": "name:\u00a0w\nsteps: [{ id: x, run: ls }]\n" });

  await expect(project.run("pasted.yaml")).rejects.toThrow("no-break space");
});

test("a signal reaches an `each` whose handler never waits", async ({ session, expect }) => {
  const stop = new AbortController();
  const items = Array.from({ length: 5000 }, (_, n) => n);
  let calls = 0;

  const quick = () => void (++calls === 1 && setTimeout(() => stop.abort()));
  const { project } = await session(
    [{ id: "x", call: "quick", each: { in: items } }],
    {},
    { handlers: { quick } },
  );

  expect((await project.run("proviso.yaml", { signal: stop.signal })).status).toBe("failed");
  expect(calls).toBeLessThan(items.length);
});
