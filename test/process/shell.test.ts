import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "../support/project.ts";

function workflow(step: object, top: object = {}) {
  return { "proviso.yaml": { name: "shell", ...top, steps: [{ id: "work", ...step }] } };
}

test.concurrent.for([
  ["the default", {}, {}, 1],
  ["a named shell", { shell: "sh" }, {}, 1],
  ["a list on the workflow", {}, { shell: ["sh", "-c"] }, 0],
  ["the step's own, over the workflow's", { shell: "bash" }, { shell: ["sh", "-c"] }, 1],
] as const)("a failed first line, under %s", async ([, step, top, code], { scratch, expect }) => {
  expect((await scratch(workflow({ run: "false\ntrue", ...step }, top)).run("run")).code).toBe(code);
});

test.concurrent("a failure piped to tee fails the step, which says how to upgrade", async ({
  scratch,
  expect,
}) => {
  const { code, stdout, stderr } = await scratch(workflow({ run: "false | tee log" })).run("run");

  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("shell: [sh, -c]")]);
});

test.concurrent.for(["bash -e", "python3", ["sh", "${{ inputs.a }}"]].map((shell) => ({ shell })))(
  "shell: $shell does not load",
  async ({ shell }, { scratch, expect }) => {
    const { json } = await scratch(workflow({ run: "true", shell })).run("run", "--json");

    expect(json.error.code).toBe("WORKFLOW_INVALID");
  },
);

test.concurrent("without bash, a step says to name another shell, and that works", async ({
  scratch,
  expect,
}) => {
  const project = scratch(workflow({ run: "true" }));
  const env = { PATH: project.path("bin") };
  mkdirSync(env.PATH);
  symlinkSync("/bin/sh", project.path("bin/sh"));

  expect((await project.run("run", "--json", { env })).json.reason).toContain("`shell: sh`");

  project.write(workflow({ run: "true" }, { shell: "sh" }));
  expect((await project.run("run", { env })).code).toBe(0);
});

test.concurrent("a failed set-up reproduces nothing, and the record passes audit", async ({
  scratch,
  expect,
}) => {
  const project = scratch(workflow({ run: "cd test && false", expect: "fail" }));

  expect((await project.run("run", "--json")).json.reason).toContain("reproduces nothing");

  project.write({ "test/a": "" });
  expect((await project.run("resume")).code).toBe(0);
  expect((await project.run("audit")).code).toBe(0);
});

const pay = "#!/bin/sh\necho paid >> payments\nkill -9 $$\n";
const agents = { payer: { use: "command", command: ["sh", "-c", "./pay.sh; exit $?"] } };

test.concurrent.for([
  ["a shell string", workflow({ run: "./pay.sh; echo ok" })],
  ["an argv list", workflow({ run: agents.payer.command })],
  ["an agent", workflow({ agent: { prompt: "Pay." } }, { agents })],
] as const)(
  "%s whose child is killed is uncertain, and pays once",
  async ([, files], { scratch, expect }) => {
    const project = scratch({ ...files, "pay.sh": pay });

    expect((await project.run("run", "--json")).json.status).toBe("uncertain");
    expect((await project.run("resume")).code).toBe(4);
    expect(project.lines("payments")).toEqual(["paid"]);
    expect((await project.run("audit")).code).toBe(0);
  },
);
