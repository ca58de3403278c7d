import { check, review, step, test } from "../support/session.ts";

const dies = "test -e died || { touch died; kill -9 $$; }";
const granting = check("tests", "a", {}, { grants: ["ship"] });

test.concurrent("retries share one effect id, and a new visit gets another", async ({ session, expect }) => {
  const { project, files } = await session([
    { id: "x", run: "echo $PROVISO_EFFECT_ID >> ids; false", retries: 1, max_visits: 2, on: { failed: "x" } },
  ]);
  await project.run();
  const ids = files.lines("ids");

  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 2]);
});

test.concurrent.for([
  ["retry", "succeeded", "x x y"],
  ["done", "succeeded", "x y"],
  ["fail", "failed", "x"],
] as const)(
  "nothing repeats an uncertain step until a person says %s",
  async ([answer, status, ran], { session, expect }) => {
    const { project, trail } = await session([step("x", dies, { retries: 3 }), step("y")]);
    await project.run();

    expect((await project.resume()).waiting).toEqual([{ step: "x", visit: 1, for: "resolution" }]);
    await expect(project.run()).rejects.toMatchObject({ code: "RUN_UNCERTAIN" });
    expect((await project.resolve("x", answer)).next).toEqual(["proviso resume"]);
    expect([(await project.resume()).status, trail()]).toEqual([status, ran]);
  },
);

test.concurrent.for([
  ["exit 0", "succeeded", "x"],
  ["exit 75", "succeeded", "x x"],
  ["exit 1", "uncertain", "x"],
  ["exit 2", "uncertain", "x"],
  ["no-such-program", "uncertain", "x"],
])("a probe answers with %s", async ([probe, status, ran], { session, expect }) => {
  const { project, trail } = await session([step("x", dies, { probe })]);

  expect([(await project.run()).status, trail()]).toEqual([status, ran]);
});

test.concurrent("a probe that always says retry makes no endless loop", async ({ session, expect }) => {
  const { project, trail } = await session([step("x", "kill -9 $$", { probe: "exit 75" })]);

  expect([(await project.run()).status, trail()]).toEqual(["failed", "x x"]);
});

test.concurrent("no one's word passes a check", async ({ session, expect }) => {
  const { project } = await session([
    step("x", dies, { idempotent: false, probe: "true", gate: { binds: ["a"] } }),
  ]);

  expect((await project.run()).status).toBe("uncertain");
  await expect(project.resolve("x", "done")).rejects.toMatchObject({ code: "RESOLUTION_NOT_PERMITTED" });
});

test.concurrent("done is not suggested for a step inside a gated group", async ({ session, expect }) => {
  const { project } = await session([
    { id: "checks", gate: { binds: ["a"] }, parallel: [step("x", dies, { idempotent: false })] },
  ]);

  expect((await project.run()).next).toEqual([
    "proviso log x",
    "proviso resolve x retry",
    "proviso resolve x fail",
  ]);
  await expect(project.resolve("x", "done")).rejects.toMatchObject({ code: "RESOLUTION_NOT_PERMITTED" });
});

test.concurrent.for([
  ["echo 2 > b", "proviso diff ship"],
  ["rm -f b", "proviso why ship"],
])(
  "an effect that ended well is not repeated because it spoilt its own gate with %s",
  async ([spoil, advice], { session, expect }) => {
    const { project, trail } = await session([
      granting,
      step("ship", spoil, { requires: "ship", retries: 2, gate: { binds: ["b"] } }),
    ]);

    expect((await project.run()).status).toBe("failed");
    expect((await project.resume()).next).toContain(advice);
    expect(trail()).toBe("tests ship");
  },
);

test.concurrent("an effect that fails while its subjects move is tried again only by a retry", async ({
  session,
  expect,
}) => {
  const { project, trail } = await session([
    granting,
    step("ship", "grep 2 b || { echo 2 > b; false; }", { requires: "ship", gate: { binds: ["b"] } }),
  ]);

  expect([(await project.run()).status, trail()]).toEqual(["failed", "tests ship"]);
  expect((await project.resume({ retry: true })).status).toBe("succeeded");
});

test.concurrent("an effect gets exactly the approved bytes, and only while it runs", async ({
  session,
  expect,
}) => {
  const { project, files } = await session([
    review({ expires_on_change: false }),
    {
      id: "ship",
      requires: "ship",
      run: 'echo "$PROVISO_APPROVED_DIR" > where; (cd "$PROVISO_APPROVED_DIR"; ls -A; cat a) > got',
    },
  ]);
  await project.run();
  await project.decide("review", "approved");
  files.write({ a: "edited" });
  await project.resume();

  expect(files.read("got")).toBe("a\n1");
  expect(files.exists(files.read("where").trim().slice(files.dir.length))).toBe(false);
});

test.concurrent("outputs and inputs reach later steps as text", async ({ session, expect }) => {
  const words = ["${{ steps.find.output.name }}", "${{ steps.find.status }}", "${{ inputs.v }}"];
  const { project, files } = await session(
    [
      { id: "find", run: "cat found; echo noise >&2" },
      { id: "use", run: ["sh", "-c", 'printf "%s\\n" "$@" > got', "sh", ...words] },
    ],
    { found: '{"name": "$(touch x) ${{ inputs.v }}"}\n\n' },
    { top: { inputs: { v: null } } },
  );
  await project.run("proviso.yaml", { inputs: { v: "it's" } });

  expect(files.lines("got")).toEqual(["$(touch x) ${{ inputs.v }}", "passed", "it's"]);
});

test.concurrent.for([
  ["a NUL", "printf 'a\\0b'", "${{ steps.find.output }}"],
  ["too much", "head -c 2000000 <(yes)", "${{ steps.find.output }}"],
  ["no such member", "echo {}", "${{ steps.find.output.name }}"],
])("a value with %s fails the step before it starts", async ([, run, value], { session, expect }) => {
  const { project, trail } = await session([{ id: "find", run }, step("use", "true", { env: { V: value } })]);

  expect([(await project.run()).status, trail()]).toEqual(["failed", ""]);
});

test.concurrent("a secret is in nothing that is stored", async ({ session, expect }) => {
  const env = { TOKEN: "hunter2-hunter2" };
  const { files } = await session(
    [
      { id: "leak", run: "echo $TOKEN | tee a; false", on: { failed: "all" } },
      {
        id: "all",
        each: { in: "a" },
        run: ["echo", "${{ item }}", "${{ steps.leak.output }}"],
        on: { failed: "review" },
      },
      review(),
    ],
    {},
    { top: { secrets: ["TOKEN"] } },
  );
  const ran = await files.run("run", { env });
  await files.run("approve", "review", "-m", env.TOKEN, { env });

  expect(ran.code).toBe(3);
  expect(ran.stdout + ran.stderr).not.toContain(env.TOKEN);
  expect((await files.exec(["grep", "-rl", env.TOKEN, ".proviso"])).code).toBe(1);
});

test.concurrent("env may hide a secret, but not supply one", async ({ session, expect }) => {
  const { project } = await session([]);
  const giving = (TOKEN: string) => ({
    name: "w",
    secrets: ["TOKEN"],
    steps: [step("x", "true", { env: { TOKEN } })],
  });

  await expect(project.run(giving("hunter2"))).rejects.toThrow("would be stored unmasked");
  expect((await project.run(giving(""))).status).toBe("succeeded");
});
