import { describe } from "vitest";
import { test, until } from "../support/project.ts";
import { readReference } from "../support/reference.ts";

const release = {
  "notes.md": "one\n",
  "proviso.yaml": {
    name: "release",
    steps: [
      { id: "tests", run: "echo fine", gate: { binds: ["notes.md"] } },
      { id: "review", gate: { binds: ["notes.md"], depends_on: ["tests"], grants: ["publish"] } },
      { id: "publish", requires: "publish", run: "echo done >> published" },
    ],
  },
};

const running = (run: string) => ({ "proviso.yaml": { name: "one", steps: [{ id: "work", run }] } });

const manual = readReference("cli");

describe.concurrent("the command line", () => {
  test("the manual's example runs as written", async ({ scratch, expect }) => {
    const project = scratch(release);
    const script = /```sh\n(.*?)```/s.exec(manual)?.[1] ?? "false";

    expect(await project.exec(["sh", "-ec", script])).toMatchObject({ code: 0 });
    expect(project.lines("published")).toEqual(["done"]);
  });

  test("every command has examples, and the manual names it and its flags", async ({ scratch, expect }) => {
    const project = scratch();
    const listing = (await project.run("--help")).stdout.split("Examples:")[0];
    const names = [...listing.matchAll(/^ {2}(?!help)([a-z][a-z-]+) {2}/gm)].map((match) => match[1]);

    expect(names).toContain("request-changes");

    for (const name of names) {
      const { code, stdout } = await project.run(name, "--help");

      expect([code, stdout]).toEqual([0, expect.stringContaining(`\n  proviso ${name}`)]);
      for (const word of [`\`${name}`, ...stdout.match(/--[a-z-]+/g)]) expect(manual).toContain(word);
    }
  });

  test("help prints what --help does", async ({ scratch, expect }) => {
    const project = scratch();

    for (const command of [[], ["review"]]) {
      const { stdout } = await project.run(...command, "--help");

      expect(await project.run("help", ...command)).toMatchObject({ code: 0, stdout, stderr: "" });
    }
  });

  test("bad usage exits 2, in words or as JSON", async ({ scratch, expect }) => {
    const project = scratch(release);
    const mistakes = [
      [],
      ["approve"],
      ["run", "--input", "x"],
      ["approve", "a", "--expect", ""],
      ["gc", "-x"],
      ["authorize"],
      ["authorize", "publish", "--rev="],
      ["authorize", "publish", "extra"],
    ];

    for (const args of mistakes) {
      expect(await project.run("--json", ...args)).toMatchObject({
        code: 2,
        json: { error: { code: "USAGE" } },
      });
    }

    const typo = await project.run("stauts");
    expect(typo).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("Did you mean status?"),
    });
  });

  test("an invalid workflow's problems have their places", async ({ scratch, expect }) => {
    const project = scratch({ "proviso.yaml": "name: a\nsteps:\n  - id: a\n    rnu: x\n" });
    const { code, json } = await project.run("check", "--json");

    expect([code, json.error.code]).toEqual([2, "WORKFLOW_INVALID"]);
    expect(json.error.problems).toContainEqual(expect.objectContaining({ line: 4 }));
    expect((await project.run("check")).stderr).toMatch(/proviso\.yaml:4/);
  });

  test("global flags work on either side, and never inside a comment", async ({ scratch, expect }) => {
    const project = scratch(release);
    const started = await project.run("-C", "project", "--json", "run", { cwd: ".." });
    const shown = await project.run("status", "-C", "project", "--json", { cwd: ".." });

    expect([started.code, shown.code, shown.json.run]).toEqual([3, 0, started.json.run]);
    expect(started.stderr).toContain("tests │ fine");

    const refused = await project.run("-C", "project", "authorize", "publish", "--json", { cwd: ".." });
    expect(refused).toMatchObject({ code: 1, json: { run: started.json.run, authorized: false } });

    const rejected = await project.run("reject", "review", "-m", "--json");
    expect(rejected.stdout).toContain(`Rejected review in run ${started.json.run}`);
  });

  test("a run that waits ends with why and what next, in colour only if asked", async ({
    scratch,
    expect,
  }) => {
    const project = scratch(release);
    const { code, stdout } = await project.run("run");
    const { json } = await project.run("status", "--json");

    expect(code).toBe(3);
    expect(stdout).toContain(`Why:  ${json.reason}\nNext: ${json.next[0]}`);
    expect(stdout).not.toContain("\x1b");
    expect((await project.run("status", { env: { FORCE_COLOR: "1" } })).stdout).toContain("\x1b[32m");
  });

  test("a step's output is inert and prefixed, and exact in the JSON log", async ({ scratch, expect }) => {
    const text = "\x1b[2J\u202eit's $(touch x)\r✓ review passed\n";
    const project = scratch({ ...running("cat text"), text });

    for (const command of ["run", "log"]) {
      expect((await project.run(command)).stdout).toMatch(/│ it's \$\(touch x\)\n.*│ ✓ review passed\n/);
    }

    expect((await project.run("log", "--json")).json.attempts[0].output).toBe(text);
  });

  test("a slow reader gets everything, and one that leaves is no error", async ({ scratch, expect }) => {
    const project = scratch(running("seq 300000; touch finished"));
    const shell = (script: string) => project.exec(["bash", "-o", "pipefail", "-c", script]);

    expect(await shell("proviso run | head -1")).toMatchObject({ code: 0, stderr: "" });
    expect(project.exists("finished")).toBe(true);
    expect(await shell("proviso log | head -1")).toMatchObject({ code: 0, stderr: "" });
    expect((await shell("proviso log | (sleep 1; tail -1)")).stdout).toBe("│ 300000\n");
  });

  test.skipIf(process.platform !== "linux")("an export to a full disk fails", async ({ scratch, expect }) => {
    const project = scratch(running("true"));
    const { code, stderr } = await project.exec(["sh", "-c", "proviso run && proviso export > /dev/full"]);

    expect([code, stderr]).toEqual([1, expect.stringContaining("OUTPUT_FAILED")]);
  });

  test.for(["SIGINT", "SIGTERM"])(
    "%s stops a run, which still reports",
    async (name, { scratch, expect }) => {
      const project = scratch(running("touch begun; sleep 60"));
      const started = project.start("run", "--json");

      await until(() => project.exists("begun"));
      started.child.kill(name);

      const { code, signal, json } = await started.done;
      expect([code, signal, json.status]).toEqual([4, null, "uncertain"]);
    },
  );
});

test.concurrent("diff masks a secret of several lines", async ({ scratch, expect }) => {
  const env = { KEY: "first-half\nsecond-half" };
  const steps = [{ id: "review", gate: { binds: "key.txt" } }];
  const project = scratch({
    "proviso.yaml": { name: "keys", secrets: ["KEY"], steps },
    "key.txt": `a\n${env.KEY}\n`,
  });
  await project.run("run", { env });

  expect((await project.run("diff", "review", "--json", { env })).json.changes[0].patch).toBe(
    "@@ -0,0 +1,2 @@\n+a\n+***\n",
  );
});

test.concurrent("status says how to renew the gates that a guard goes on asking", async ({
  scratch,
  expect,
}) => {
  const project = scratch({
    a: "1",
    "proviso.yaml": {
      name: "guarded",
      guards: [{ tool: "Bash", operation: "push" }],
      steps: [
        { id: "tests", run: "true", gate: { binds: ["a"] } },
        { id: "review", gate: { binds: ["a"], depends_on: ["tests"], grants: ["push"] } },
      ],
    },
  });
  const next = async (script) =>
    JSON.parse((await project.exec(["sh", "-c", `(${script}) >&2; proviso status --json`])).stdout).next;

  expect(await next("proviso run; echo 2 > a")).toEqual(["proviso resume"]);
  expect(await next("proviso approve review; proviso resume")).toEqual([]);
  expect(await next("echo 3 > a; proviso resume")).toEqual(["proviso diff review", "proviso approve review"]);
});
