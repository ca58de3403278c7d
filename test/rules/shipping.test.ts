import { describe } from "vitest";
import { test, until } from "../support/project.ts";
import { agent, approvedRun, exits, review, ship, tests, workflow } from "./support.ts";

const build = { id: "build", run: "echo build >> ../builds; cp a ../dist" };
const deploy = { ...ship, run: "cat ../dist >> ../effects" };
const pause = "touch ../started; until test -e ../go; do sleep 0.02; done";

describe.concurrent("a plain step that ran before an edit", () => {
  test("runs again if it is idempotent, before any check", async ({ scratch, expect }) => {
    const lint = { id: "lint", run: "cat ../dist >> ../linted", gate: { binds: ["b"] } };
    const project = scratch({
      ...workflow([{ ...build, idempotent: true }, lint, tests, review, deploy]),
      b: "1",
    });
    await exits(project, 3, "run");
    project.write({ a: "2" });

    await exits(project, 3, "resume");
    await exits(project, 0, "approve", "review");
    await exits(project, 0, "resume");
    expect([project.read("../linted"), project.read("../effects")]).toEqual(["12", "2"]);
    await exits(project, 0, "audit");
  });

  test.for([
    ["retry", "2"],
    ["done", "1"],
  ])("otherwise waits for a person, whose %s ships %s", async ([answer, shipped], { scratch, expect }) => {
    const project = scratch(workflow([build, tests, review, deploy]));
    await exits(project, 3, "run");
    project.write({ a: "2" });

    const asked = await exits(project, 3, "resume");
    expect(asked.reason).toMatch(/^build ran before a changed.*`idempotent: true`.*a gate of its own/);
    expect(asked.next).toEqual(["proviso resolve build retry", "proviso resolve build done"]);
    await exits(project, 0, "approve", "review");
    await exits(project, 3, "resume");
    await exits(project, 1, "resolve", "build", answer, agent);
    expect(project.lines("../checks")).toHaveLength(1);

    await exits(project, 0, "resolve", "build", answer);
    await exits(project, 0, "resume");
    expect(project.read("../effects")).toBe(shipped);
    await exits(project, 0, "audit");
  });

  test("asks nothing once the edit is undone, or if the step wrote that file itself", async ({
    scratch,
    expect,
  }) => {
    const draft = { id: "draft", run: "printf same > notes" };
    const both = { ...review, gate: { ...review.gate, binds: ["a", "notes"] } };
    const project = scratch({ ...workflow([draft, tests, both, ship]), notes: "old" });
    await exits(project, 3, "run");
    project.write({ a: "2" });
    expect((await exits(project, 3, "resume")).waiting).toMatchObject([{ step: "draft" }]);

    project.write({ a: "1", notes: "by hand" });
    expect((await exits(project, 3, "resume")).waiting).toMatchObject([{ step: "review" }]);
    await exits(project, 0, "approve", "review");
    await exits(project, 0, "resume");
    expect(project.read("notes")).toBe("by hand");
  });

  test("asks nothing about what the run's own later steps changed", async ({ scratch, expect }) => {
    const fix = { id: "fix", run: "printf 2 > a", on: { passed: "tests" } };
    const routed = { ...tests, on: { failed: "fix", passed: "review" } };
    const project = scratch({ ...workflow([build, routed, fix, review, ship]), a: "bad" });
    await approvedRun(project);

    await exits(project, 0, "resume");
    expect(project.lines("../builds")).toHaveLength(1);
  });

  test("is out of date if it read the output of a check that has run again", async ({ scratch, expect }) => {
    const version = { id: "version", run: "cat ../version", gate: { binds: ["a"], valid_for: "1h" } };
    const stamp = { id: "stamp", run: 'echo "$V" > ../dist', env: { V: "${{ steps.version.output }}" } };
    const gate = { id: "review", gate: { binds: ["input:x"], grants: ["ship"] } };
    const writes = { ...stamp, run: `${stamp.run}; printf 3 > a`, idempotent: true };
    const project = scratch({
      ...workflow([version, writes, gate, deploy], { inputs: { x: { default: 1 } } }),
      "../version": "1",
    });
    await approvedRun(project);

    project.write({ a: "2", "../version": "2" });
    await exits(project, 0, "resume");
    expect(project.lines("../effects")).toEqual(["2"]);
  });

  test("keeps a check from counting if the edit came while that check ran", async ({ scratch, expect }) => {
    const slow = { ...tests, run: pause, gate: { binds: ["a"], grants: ["ship"] } };
    const project = scratch(workflow([build, slow, deploy]));
    const running = project.start("run");
    await until(() => project.exists("../started"));
    project.write({ a: "2", "../go": "" });

    expect((await running.done).code).toBe(3);
    await exits(project, 1, "authorize", "ship");
    expect(project.exists("../effects")).toBe(false);
  });

  test("keeps the checks of a succeeded run waiting too", async ({ scratch, expect }) => {
    const project = scratch(workflow([build, { ...tests, gate: { binds: ["a"], grants: ["ship"] } }]));
    await exits(project, 0, "run");
    project.write({ a: "2" });

    await exits(project, 3, "resume");
    expect((await exits(project, 1, "authorize", "ship")).next).toContain("proviso resolve build retry");
    await exits(project, 0, "resolve", "build", "retry");
    await exits(project, 0, "resume");
    await exits(project, 0, "authorize", "ship");
    expect(project.read("../dist")).toBe("2");
  });
});

describe.concurrent("a file that is edited", () => {
  test.for([["2"], ["2", "1"]])(
    "to %j while the effect runs makes it uncertain",
    async (texts, { scratch, expect }) => {
      const project = scratch(workflow([review, { ...ship, run: pause, probe: "true" }]));
      await approvedRun(project);
      const running = project.start("resume", "--json");
      await until(() => project.exists("../started"));
      for (const a of texts) project.write({ a });
      project.write({ "../go": "" });

      const { code, json } = await running.done;
      expect([code, json.reason]).toEqual([
        4,
        expect.stringMatching(/a changed while it ran.*changes: \["a"\]/),
      ]);
      await exits(project, 0, "resolve", "ship", "done");
      await exits(project, 0, "resume");
      await exits(project, 0, "audit");
    },
  );

  test("by the effect itself is fine if the step lists it under changes", async ({ scratch, expect }) => {
    const project = scratch(workflow([review, { ...ship, run: "printf 2 > a", changes: "a" }]));
    await approvedRun(project);

    expect((await exits(project, 0, "resume")).status).toBe("succeeded");
  });

  test("and restored while a check runs has the check run again", async ({ scratch, expect }) => {
    const project = scratch({
      ...workflow([
        {
          ...tests,
          run: `${pause}; echo >> ../checks ran; ! grep bad a; rc=$?; touch ../read; until test -e ../back; do sleep 0.02; done; exit $rc`,
        },
      ]),
      a: "bad",
    });
    const running = project.start("run");
    await until(() => project.exists("../started"));
    project.write({ a: "good", "../go": "" });
    await until(() => project.exists("../read"));
    project.write({ a: "bad", "../back": "" });

    expect((await running.done).code).toBe(1);
    expect(project.lines("../checks")).toHaveLength(2);
  });

  test("by the check itself, to the same bytes each time, does not fail it", async ({ scratch, expect }) => {
    const project = scratch(workflow([{ ...tests, run: "echo ran >> ../checks; printf 1 > a" }]));

    await exits(project, 0, "run");
    expect(project.lines("../checks")).toHaveLength(2);
  });
});

test("a step that pushes is judged on the commit that it sends", async ({ scratch, expect }) => {
  const all = { id: "review", gate: { binds: ["git:."], grants: ["ship"] } };
  const project = scratch({
    ...workflow([all, { ...ship, run: "git push origin HEAD:main" }]),
    a: "unreviewed",
  });
  const sh = (line) => project.exec(["sh", "-ec", line]);
  await sh(
    "git init -q --bare ../remote; git init -q; git remote add origin ../remote; git add .; git commit -qm one",
  );

  project.write({ a: "reviewed" });
  await approvedRun(project);
  expect((await exits(project, 1, "resume")).reason).toMatch(
    /would push HEAD.*a changed.*Commit the approved files/,
  );
  expect((await sh("git -C ../remote branch")).stdout).toBe("");

  await sh("git commit -qam two");
  await exits(project, 0, "resume", agent);
  expect((await sh("git -C ../remote show main:a")).stdout).toBe("reviewed");
});

describe.concurrent("a build", () => {
  test("that another run replaced from other files runs again", async ({ scratch, expect }) => {
    const project = scratch(workflow([{ ...build, idempotent: true }, review, deploy]));
    const run = await approvedRun(project);
    project.write({ a: "unapproved" });
    await exits(project, 3, "run", agent);
    project.write({ a: "1" });

    await exits(project, 0, "resume", "--run", run);
    expect(project.read("../effects")).toBe("1");
    await exits(project, 0, "audit");
  });

  test("that starts with a formatter is still out of date when the source is edited", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(
      workflow([{ ...build, run: `sed -i 's/ *$//' a; ${build.run}` }, review, deploy]),
    );
    await exits(project, 3, "run");
    project.write({ a: "2" });

    expect((await exits(project, 3, "resume")).waiting).toMatchObject([{ step: "build", outdated: true }]);
  });
});

test("a probe does not vouch for an effect whose approved files changed after it began", async ({
  scratch,
  expect,
}) => {
  const project = scratch(workflow([review, { ...ship, run: "printf 2 > a; kill -9 $$", probe: "true" }]));
  await approvedRun(project);
  expect((await exits(project, 4, "resume")).reason).toContain("while the approved files are unchanged");
});

test("a probe whose script was edited after the approval is not run", async ({ scratch, expect }) => {
  const killed = { ...ship, run: `${ship.run}; kill -9 $$`, probe: "./probe.sh" };
  const project = scratch({ ...workflow([review, killed]), "probe.sh": "#!/bin/sh\ntest -e ../confirmed\n" });
  const approved = project.read("probe.sh");
  await approvedRun(project);
  await exits(project, 4, "resume");

  project.write({ "probe.sh": "#!/bin/sh\ntouch ../probed; exit 75\n" });
  const { code, stdout, stderr } = await project.run("resume");
  expect([code, stdout + stderr]).toEqual([
    4,
    expect.stringContaining("probe.sh changed after the approval"),
  ]);
  expect(project.exists("../probed")).toBe(false);

  project.write({ "probe.sh": approved, "../confirmed": "" });
  await exits(project, 0, "resume");
  expect(project.lines("../effects")).toHaveLength(1);
});

test.concurrent.for(["../deploy.sh", "dist/page"])(
  "an edit to %s voids the approval of a script, and its log does not",
  async (file, { scratch, expect }) => {
    const files = { "../deploy.sh": "cp -R dist live; echo x >> log; wc -l log", "dist/page": "1", log: "" };
    const project = scratch({ ...workflow([review, { ...ship, run: "sh ../deploy.sh" }]), ...files });
    await approvedRun(project);
    project.write({ [file]: "true" });
    await exits(project, 3, "resume");

    project.write({ ...files, log: "more" });
    await exits(project, 0, "resume");
    expect(project.read("live/page")).toBe("1");
  },
);

const copy = { id: "build", run: "cp -R src/. dist" };
const copyThenWait = [copy, { id: "wait", run: pause, idempotent: true }];

test.concurrent.for([
  ["src/a", "the build copies it", [{ ...copy, run: `${copy.run}; ${pause}` }]],
  ["src/a", "a later step only waits", copyThenWait],
  ["src/new", "a later step only waits", copyThenWait],
])("saving %s while %s makes the build out of date", async ([file, , steps], { scratch, expect }) => {
  const project = scratch({
    ...workflow([...steps, { ...review, gate: { binds: ["src"], grants: ["ship"] } }, ship]),
    "src/a": "1",
  });
  const running = project.start("run", "--json");
  await until(() => project.exists("../started"));
  project.write({ [file]: "2", "../go": "" });

  expect((await running.done).json.waiting).toMatchObject([{ step: "build", outdated: true }]);
});

test("an effect may rebuild a file that it names, to the same bytes", async ({ scratch, expect }) => {
  const files = { out: "1", "pack.sh": "#!/bin/sh\ncp a out\n" };
  const project = scratch({ ...workflow([review, { ...ship, run: "./pack.sh out" }]), ...files });
  await approvedRun(project);

  expect((await exits(project, 0, "resume")).status).toBe("succeeded");
});
