import { renameSync } from "node:fs";
import { isAlive, works } from "../support/processes.ts";
import { command, test, until } from "../support/project.ts";

const wait = (file: string): string => `until [ -e ${file} ]; do sleep 0.05; done`;
const begin = "echo $PPID > proviso.pid; echo $$ > pid; mv pid begun";

function workflow(step: object, top: object = {}) {
  return { "proviso.yaml": { name: "slow", ...top, steps: [{ id: "work", ...step }] } };
}

test.concurrent("a run under nohup goes on after SIGHUP", async ({ scratch, expect }) => {
  const project = scratch(workflow({ run: `${begin}; ${wait("go")}` }));
  const started = project.spawn(["nohup", ...command, "run"]);

  await until(() => project.exists("begun"));
  started.child.kill("SIGHUP");
  await until(() => started.output().includes("Send SIGTERM"));
  project.write({ go: "" });

  expect((await started.done).code).toBe(0);
});

test.concurrent("a server under nohup goes on after SIGHUP", async ({ scratch, expect }) => {
  const started = scratch(workflow({ run: "true" })).spawn(["nohup", ...command, "serve", "--port", "0"]);
  const url = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(started.output())?.[0]);

  started.child.kill("SIGHUP");
  await until(() => started.output().includes("Send SIGTERM"));

  // One that is stopping answers 503, or not at all.
  expect((await fetch(`${url}/readyz`)).status).toBeLessThan(500);
});

test.skipIf(!works("script", "-qec", "true", "/dev/null")).concurrent.for([
  ["interrupts a run", "exec proviso run", "uncertain"],
  ["interrupts a run whose output is redirected", "exec proviso run > out 2>&1", "uncertain"],
  ["leaves a run under nohup alone", "exec nohup proviso run", "succeeded"],
] as const)("a closed terminal %s", async ([, line, status], { scratch, expect }) => {
  const project = scratch(workflow({ run: `${begin}; ${wait("go")}` }));
  const terminal = project.spawn(["script", "-qec", line, "/dev/null"]);

  await until(() => project.exists("begun"));
  terminal.child.kill("SIGKILL");
  if (status === "succeeded") {
    await until(() => project.read("nohup.out").includes("SIGHUP"));
    project.write({ go: "" });
  }
  await until(() => !isAlive(project.read("proviso.pid")));

  expect(isAlive(project.read("begun"))).toBe(false);
  expect((await project.run("status", "--json")).json.status).toBe(status);
});

const talk = `echo before; ${begin}; ${wait("go")}; seq 100000; echo "after $KEY" >&2; touch ended`;
const env = { KEY: "a-deploy-key" };
const agents = { talker: { use: "command", command: ["sh", "-c", talk] } };

test.concurrent.for([
  ["a command", workflow({ run: talk, pass_env: ["KEY"] }, { secrets: ["KEY"] })],
  ["an agent", workflow({ agent: { prompt: "Talk." }, pass_env: ["KEY"] }, { secrets: ["KEY"], agents })],
] as const)(
  "%s outlives a killed proviso, and its output is logged, masked",
  async ([, files], { scratch, expect }) => {
    const project = scratch(files);
    const started = project.start("run", { env });

    await until(() => project.exists("begun") && started.output().includes("before"));
    started.child.kill("SIGKILL");
    await started.done;
    project.write({ go: "" });
    await until(() => project.exists("ended"));

    expect((await project.run("resume")).code).toBe(4);
    const { stdout } = await project.run("log", "work");
    for (const line of ["before", "99999", "after ***"]) expect(stdout).toContain(line);
    expect((await project.exec(["grep", "-r", env.KEY, ".proviso"])).code).toBe(1);
  },
);

test.concurrent.for([["cancel"], ["resume"], ["resolve", "work", "fail"]])(
  "%s in a copy of the project leaves the original's step alone",
  async (words, { scratch, expect }) => {
    const project = scratch(workflow({ run: `${begin}; ${wait("go")}` }));
    const started = project.start("run");

    await until(() => project.exists("begun"));
    started.child.kill("SIGKILL");
    await started.done;
    await project.exec(["cp", "-a", ".", "../copy"]);
    await project.run(...words, { cwd: "../copy" });

    const pid = project.read("begun");
    expect(isAlive(pid)).toBe(true);

    // A folder that was only renamed is still the original.
    renameSync(project.dir, project.path("../renamed"));
    await project.run("cancel", { cwd: "../renamed" });
    expect(isAlive(pid)).toBe(false);
  },
);
