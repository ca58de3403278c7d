import { until } from "../support/project.ts";
import { check, review, ship, stateOf, step, test } from "../support/session.ts";

function perItem(list: unknown, then = "true", rest: object = {}): object {
  const run = `echo "$I" >> trail; ${then}`;

  return { id: "all", each: { in: list, concurrency: 1 }, env: { I: "${{ item }}" }, run, ...rest };
}

/** Fails if another holder is inside at the same time. */
const exclusive = "mkdir inside && sleep 0.1 && rmdir inside";

test.concurrent("of many checked files, only the edited and the new one run again", async ({
  session,
  expect,
}) => {
  const { project, files, trail } = await session(
    [perItem({ files: "c/*" }, '! grep bad "$I"', { gate: { binds: ["${{ item }}"] } }), review()],
    { "c/1": "x", "c/[2]": "x", "c/3": "x" },
  );
  await project.run();
  files.remove("trail");
  files.write({ "c/[2]": "y", "c/4": "bad" });

  expect((await project.resume()).reason).toContain("c/4");
  files.remove("c/4");
  expect(stateOf(await project.resume(), "all")).toBe("satisfied");
  expect(trail()).toBe("c/4 c/[2]");
});

test.concurrent.for([
  ["lines", "\uFEFFeu\r\n\r\n us \r\n"],
  ["JSON", '\uFEFF[\r\n"eu", "us"]\r\n'],
])("a list file of %s gives its items", async ([, list = ""], { session, expect }) => {
  const { project, trail } = await session([perItem("list")], { list });
  await project.run();

  expect(trail()).toBe("eu us");
});

test.concurrent.for([
  ["list", '```json\n["eu"]\n```', "Markdown fence"],
  ["list.json", '// exported\n["eu"]', "no JSON array"],
])(
  "%s with more than a list in it runs nothing",
  async ([name = "", text = "", cause], { session, expect }) => {
    const { project } = await session([perItem(name)], { [name]: text });

    expect(await project.run()).toMatchObject({ status: "failed", reason: expect.stringContaining(cause) });
  },
);

test.concurrent("a new item in a checked list is drift", async ({ session, expect }) => {
  const { project, files } = await session(
    [perItem("list", "true", { gate: { binds: ["a"], grants: ["ship"] } })],
    {
      list: "eu",
    },
  );
  await project.run();
  files.write({ list: "eu\nus" });

  expect((await project.authorize("ship")).authorized).toBe(false);
});

test.concurrent.for([
  ["absent", {}],
  ["empty", { list: "" }],
  ["broken", { list: '["eu"' }],
] as const)("a check over a list that is %s does not pass", async ([, given], { session, expect }) => {
  const { project } = await session([perItem("list", "true", { gate: { binds: ["a"] } })], given);

  expect((await project.run()).status).toBe("failed");
});

test.concurrent("effects stop at the item that failed, and resume from it", async ({ session, expect }) => {
  const { project, files, trail } = await session([
    review(),
    perItem(["eu", "us", "ap"], "test $I = eu -o -e ok", { requires: "ship" }),
  ]);
  await project.run();
  await project.decide("review", "approved");
  await project.resume();
  files.write({ ok: "" });

  expect((await project.resume()).status).toBe("failed");
  expect((await project.resume({ retry: true })).status).toBe("succeeded");
  expect(trail()).toBe("eu us us ap");
});

test.concurrent("an uncertain item is resolved on its own", async ({ session, expect }) => {
  const { project, files, trail } = await session([
    perItem(["eu", "us", "ap"], "test $I != us || kill -9 $$"),
  ]);

  expect((await project.run()).status).toBe("uncertain");
  await expect(project.resolve("all", "done", { item: "eu" })).rejects.toMatchObject({
    code: "STEP_NOT_UNCERTAIN",
  });
  expect((await files.run("resolve", "all", "done", "--item", "us")).code).toBe(0);
  expect((await project.resume()).status).toBe("succeeded");
  expect(trail()).toBe("eu us ap");
});

test.concurrent("steps in a group run side by side", async ({ session, expect }) => {
  const meet = (own: string, other: string) =>
    step(own, `touch ${own}; until test -e ${other}; do sleep 0.02; done`);
  const { project } = await session([
    { id: "both", timeout: "30s", parallel: [meet("x", "y"), meet("y", "x")] },
  ]);

  expect((await project.run()).status).toBe("succeeded");
});

test.concurrent("resume repeats only the member that failed", async ({ session, expect }) => {
  const { project, files } = await session([{ id: "both", parallel: [step("x"), step("y", "test -e ok")] }]);
  await project.run();
  files.write({ ok: "" });

  expect((await project.resume()).status).toBe("succeeded");
  expect(files.lines("trail").sort()).toEqual(["x", "y", "y"]);
});

test.concurrent("a group's gate runs all its members again on new bytes", async ({ session, expect }) => {
  const { project, files } = await session([
    { id: "both", gate: { binds: ["b"] }, parallel: [step("x"), step("y", "! grep bad b")] },
    review(),
  ]);
  await project.run();
  files.write({ b: "bad" });

  expect(stateOf(await project.resume(), "both")).toBe("rejected");
  expect(files.lines("trail").sort()).toEqual(["x", "x", "y", "y"]);
});

test.concurrent("a check inside a locked group is refreshed under that lock", async ({ session, expect }) => {
  const { project, files, trail } = await session([
    { id: "db", lock: "db", parallel: [check("x", "b")] },
    review(),
  ]);
  await project.run();
  files.write({ b: "2" });

  expect(stateOf(await project.resume(), "x")).toBe("satisfied");
  expect(trail()).toBe("x x");
});

test.concurrent("a lock is held by one step at a time, within a run and across runs", async ({
  session,
  expect,
}) => {
  const parallel = ["x", "y"].map((id) => step(id, exclusive, { lock: "db" }));
  const { project, files } = await session([{ id: "both", parallel }]);
  const [outside, ...inside] = await Promise.all([files.run("run"), project.run(), project.run()]);

  expect([outside.code, ...inside.map(({ status }) => status)]).toEqual([0, "succeeded", "succeeded"]);
});

test.concurrent("an approval that lapses during the wait for a lock starts nothing", async ({
  session,
  expect,
}) => {
  const { project, files, trail } = await session([review(), { ...ship, lock: "db" }]);
  const { run } = await project.run();
  await project.decide("review", "approved");

  const hold = { id: "hold", lock: "db", run: "touch held; until test -e free; do sleep 0.02; done" };
  const holder = project.run({ name: "other", steps: [hold] });
  await until(() => files.exists("held"));
  const waiter = files.start("resume", "--run", run);
  await until(() => waiter.output().includes("db"));
  files.write({ a: "2", free: "" });
  await holder;

  expect([(await waiter.done).code, trail()]).toEqual([3, ""]);
});

test.concurrent("locks that are nested in opposite orders are refused at load", async ({
  session,
  expect,
}) => {
  const nest = (outer: string, inner: string) => ({
    id: outer,
    lock: outer,
    parallel: [step(`in-${outer}`, "true", { lock: inner })],
  });
  const { project } = await session([{ id: "both", parallel: [nest("x", "y"), nest("y", "x")] }]);

  await expect(project.run()).rejects.toThrow("Nest them in one order");
  expect((await project.run({ name: "w", steps: [nest("x", "y"), nest("y", "z")] })).status).toBe(
    "succeeded",
  );
});
