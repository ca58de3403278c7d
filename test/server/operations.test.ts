import { afterAll, beforeAll, expect, test } from "vitest";
import { command, library } from "../support/project.ts";
import { release, runsOf } from "../support/served-runs.ts";
import { Server } from "../support/server.ts";

let server: Server;
let ann: ReturnType<typeof runsOf>;

beforeAll(async () => {
  server = await Server.start({
    "notes.md": "notes\n",
    "proviso.yaml": release,
    "flaky.yaml": { name: "flaky", steps: [{ id: "once", run: "test -e tried || { touch tried; false; }" }] },
  });
  ann = runsOf(server, await server.makeToken({ actor: "human", name: "ann" }));
});

afterAll(() => server.cleanUp());

const remote = (...args: string[]) =>
  server.project.run(...args, "--json", "--server", server.url, { env: { PROVISO_TOKEN: ann.token } });

/** Types a command in a folder that is no project, so that it can only work through the server. */
const typeElsewhere = (advice: string) =>
  server.project.exec([...command, "-C", "/", ...advice.split(" ").slice(1), "--json"], {
    env: { PROVISO_TOKEN: ann.token },
  });

function runProgram(body: string, env = {}) {
  const source = `import { open } from ${JSON.stringify(library)};
    const project = await open({ handlers: { send: () => "sent" } });
    const result = await (async () => { ${body} })().catch(({ code }) => ({ code }));
    console.log(JSON.stringify(result));
    await project.close();`;

  return server.project.exec([process.execPath, "--input-type=module", "-e", source], { env });
}

const output = async (program: ReturnType<typeof runProgram>) => JSON.parse((await program).stdout);

test("one row gives inbox to the command line, the remote client, the server, OpenAPI and the library", async () => {
  const { run } = await ann.run();
  const { json: served } = await server.request("GET", "/v1/inbox", { token: ann.token });

  expect(served.items).toMatchObject([{ run, step: "review", for: "decision" }]);
  expect((await server.project.run("inbox", "--json")).json).toEqual(served);
  expect((await remote("inbox")).json).toEqual(served);
  expect(await output(runProgram("return project.inbox()"))).toEqual(served);
  expect((await server.project.run("inbox")).stdout).toBe(
    `${run}  release: review waits for a decision (grants publish)\n`,
  );
  expect((await server.request("GET", "/openapi.json")).json.paths).toHaveProperty(["/v1/inbox", "get"]);

  await ann.post(`/${run}/cancel`);
});

test("the library answers as the commands do", async () => {
  const { run } = await ann.run();
  const got = await output(
    runProgram(`const [attempt] = (await project.log({ step: "tests" })).attempts;
      let printed = "";
      for await (const bytes of attempt.output()) printed += Buffer.from(bytes);
      return [await project.runs({ limit: 1 }), await project.why("publish"), await project.diff("review"),
        await project.budget(), printed];`),
  );
  const commands = ["runs --limit 1", "why publish", "diff review", "budget"].map(
    async (words) => (await server.project.run(...words.split(" "), "--json")).json,
  );

  expect(got).toEqual([...(await Promise.all(commands)), "0123456789\n"]);
  await ann.post(`/${run}/cancel`);
});

test("advice given under --server works as typed", async () => {
  const waiting = (await remote("run")).json;
  const approve = waiting.next.find((advice) => advice.startsWith("proviso approve"));
  expect((await typeElsewhere(approve)).json).toMatchObject({ run: waiting.run, recorded: true });
  await ann.stopped(waiting.run);

  const failed = (await remote("run", "flaky.yaml")).json;
  expect((await typeElsewhere(failed.next.at(-1))).json.status).toBe("succeeded");
});

test("resume --from works through the server, which also says whether a run can be resumed", async () => {
  const { run, resumable } = (await remote("run")).json;
  const again = (await remote("resume", "--from", "tests", "--run", run)).json;

  expect([resumable, again.status, again.steps.find(({ id }) => id === "tests").visits]).toEqual([
    true,
    "waiting",
    2,
  ]);
  expect((await remote("resume", "--from", "publish", "--run", run)).json.error.code).toBe(
    "RESUME_FROM_REFUSED",
  );
  expect((await remote("cancel", "--run", run)).json.resumable).toBe(false);
});

const mailing = JSON.stringify({
  name: "mail",
  steps: [
    { id: "review", gate: { binds: ["notes.md"], grants: ["send"] } },
    { id: "send", requires: "send", call: "send" },
  ],
});

test("a decision through the server leaves a run with handlers for its program, which waits for it", async () => {
  const { run } = await output(runProgram(`return project.run(${mailing})`));
  const choice = `{ run: "${run}" }`;
  const early = await output(runProgram(`return project.wait({ ...${choice}, timeout: 0.3 })`));
  const program = runProgram(`await project.wait(${choice}); return project.resume(${choice});`);

  expect(early.status).toBe("waiting");
  expect((await remote("resume", "--run", run)).json.error.code).toBe("HANDLER_NOT_FOUND");
  expect((await remote("status", "--run", run)).json.next.join()).toMatch(/^proviso diff(?!.*resume)/);
  expect((await remote("status", "--run", run)).json.resumable).toBe(false);
  expect((await ann.decide(run)).json.recorded).toBe(true);
  expect((await output(program)).status).toBe("succeeded");
  expect((await server.project.run("export", "--run", run)).stdout).not.toContain('"failed"');
});

test("a server resumes a run on request once its handlers have all run", async () => {
  const steps = [
    { id: "draft", call: "send" },
    { id: "review", gate: { binds: ["notes.md"] } },
  ];
  const { run } = await output(runProgram(`return project.run(${JSON.stringify({ name: "draft", steps })})`));
  const { next } = (await remote("approve", "review", "--run", run)).json;

  expect((await typeElsewhere(next[0])).json).toMatchObject({ run, status: "succeeded" });
});

test("the library refuses what the operation's schema refuses", async () => {
  const calls = `[project.runs({ limit: "x" }), project.runs({ limit: -1 }), project.why(), project.status({ run: 5 })]`;
  const codes = await output(
    runProgram(`return Promise.all(${calls}.map((call) => call.catch(({ code }) => code)))`),
  );

  expect(codes).toEqual(["USAGE", "USAGE", "USAGE", "USAGE"]);
});

test.for([
  ["human:app", "human:ana", "human:ana"],
  ["agent:bot", "human:ana", "ACTOR_NOT_PERMITTED"],
  ["worker:ci", "human:ana", "ACTOR_NOT_PERMITTED"],
  ["human:app", "system:proviso", "ACTOR_NOT_PERMITTED"],
  ["human:app", "", "ACTOR_INVALID"],
])("a program that runs as %s and decides as %j gets %s", async ([own, actor, outcome]) => {
  const { run } = await output(runProgram(`return project.run(${mailing})`));
  const decide = `await project.decide("review", "approved", { run: "${run}", actor: "${actor}" });
    return (await project.diff("review", { run: "${run}" })).since;`;
  const result = await output(runProgram(decide, { PROVISO_ACTOR: own }));

  expect(result.code ?? result.actor).toBe(outcome);
});
