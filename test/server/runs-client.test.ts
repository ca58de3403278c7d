import { afterAll, beforeAll, expect, test } from "vitest";
import { runsOf } from "../support/served-runs.ts";
import { Server } from "../support/server.ts";

const gate = (id: string, more = {}) => ({ id, gate: { binds: ["notes.md"], ...more } });
const flow = (name: string, steps: object[], more = {}) => ({ [`${name}.yaml`]: { name, steps, ...more } });
const budget = (max: string) => ({ budgets: { llm: { max, currency: "USD" } } });
const call = (id: string, run: string) => ({ id, run, spend: { budget: "llm", max: "0.50" } });
const report = `echo '{"cost":"0.50"}' > $PROVISO_USAGE`;

let server: Server;
let ann: ReturnType<typeof runsOf>;

beforeAll(async () => {
  const files = {
    "notes.md": "notes\n",
    ...flow("ship", [gate("review"), { id: "deploy", run: "echo x >> ship.log; false" }]),
    ...flow("pair", [gate("review"), { id: "deploy", run: "echo x >> pair.log; false" }, gate("close")]),
    ...flow("check", [{ ...gate("tests"), run: "echo x >> check.log; false" }, gate("review")]),
    ...flow("once", [{ id: "deploy", run: "echo x >> once.log" }]),
    ...flow("env", [{ id: "show", run: "env > seen" }]),
    ...flow("ask", [{ id: "draft", run: "true", callback: true }]),
    ...flow("doubt", [{ id: "deploy", run: "kill -9 $$" }]),
    ...flow("poor", [call("call", report)], budget("0.10")),
    ...flow("silent", [call("first", "true"), call("second", report)], budget("0.60")),
  };
  const env = { PROVISO_TOKEN: "hunter2", PROVISO_CONNECTION_DESK: "hunter2", DEPLOY_TARGET: "staging" };

  server = await Server.start(files, { env });
  ann = runsOf(server, await server.makeToken({ actor: "human", name: "ann" }));
});

afterAll(() => server.cleanUp());

const remote = (run: string, words: string) =>
  server.project.run(...words.split(" "), "--run", run, "--json", "--server", server.url, {
    env: { PROVISO_TOKEN: ann.token },
  });

test("resume after a decision does not repeat a step that has failed, and --retry does", async () => {
  const { run } = await ann.run("ship.yaml");
  await remote(run, "approve review");
  expect((await ann.stopped(run)).next).toContain("proviso resume --retry");

  const { code, json } = await remote(run, "resume");
  expect([code, json.error.code]).toEqual([1, "RUN_FAILED"]);
  expect(server.project.lines("ship.log")).toHaveLength(1);

  expect((await remote(run, "resume --retry")).json.status).toBe("failed");
  expect(server.project.lines("ship.log")).toHaveLength(2);
});

test("an approval of another gate does not repeat a step that has failed", async () => {
  const { run } = await ann.run("pair.yaml");
  await ann.decide(run);
  await ann.stopped(run);

  expect((await ann.decide(run, "approved", "close")).json.recorded).toBe(true);
  expect((await ann.stopped(run)).status).toBe("failed");
  expect(server.project.lines("pair.log")).toHaveLength(1);
});

test("a waiver of the check, or an approval of the gate, that failed a run resumes it", async () => {
  const { run, status } = await ann.run("check.yaml");
  expect(status).toBe("failed");

  await remote(run, "waive tests -m flaky");
  expect((await ann.stopped(run)).status).toBe("waiting");
  await remote(run, "reject review -m no");
  expect((await ann.stopped(run)).status).toBe("failed");
  await ann.decide(run);
  expect((await ann.stopped(run)).status).toBe("succeeded");
});

test("a step inherits the server's environment, but not its token or connections", async () => {
  await ann.run("env.yaml");
  const seen = server.project.lines("seen");

  expect(seen).toContain("DEPLOY_TARGET=staging");
  expect(seen.filter((line) => line.includes("hunter2"))).toEqual([]);
});

test.each([
  ["answer draft advance", "ask.yaml", "succeeded"],
  ["resolve deploy done", "doubt.yaml", "succeeded"],
  ["budget set llm --max 1.00", "poor.yaml", "succeeded"],
  ["budget settle first --cost 0.05", "silent.yaml", "succeeded"],
  ["cancel", "ask.yaml", "cancelled"],
])("with --server, `%s` ends the wait of %s", async (words, file, status) => {
  const { run, waiting } = await ann.run(file);
  expect(waiting).toHaveLength(1);

  expect(await remote(run, words)).toMatchObject({ code: 0, json: { run } });
  expect((await ann.stopped(run)).status).toBe(status);
});

test("only a person settles a call, with an amount, and once", async () => {
  const agent = runsOf(server, await server.makeToken({ actor: "agent" }));
  const { run } = await ann.run("silent.yaml");
  const path = `/${run}/calls/first/settle`;

  expect((await agent.post(path, { cost: "0" })).json.code).toBe("ACTOR_NOT_PERMITTED");
  expect((await ann.post(path)).status).toBe(400);
  expect((await ann.post(path, { cost: "0.05" })).status).toBe(200);
  expect((await ann.stopped(run)).budgets).toMatchObject([{ spent: "0.55", unknown_calls: 0 }]);
  expect((await ann.post(path, { cost: "0" })).json.code).toBe("BUDGET_CALL_NOT_UNKNOWN");
});

test("starts with one Idempotency-Key give one run, when they race and after a crash", async () => {
  const headers = { "idempotency-key": "release-42" };
  const start = (file = "once.yaml", token = ann.token) =>
    server.request("POST", "/v1/runs", { token, headers, body: { file } });

  const replies = await Promise.all(Array.from({ length: 8 }, () => start()));
  const { run } = await ann.stopped(replies[0].json.run);
  await server.restart();
  replies.push(await start());

  expect(replies.map(({ status, json }) => [status, json.run])).toEqual(Array(9).fill([202, run]));
  expect(server.project.lines("once.log")).toHaveLength(1);
  expect((await start("env.yaml")).json).toMatchObject({ status: 409, code: "IDEMPOTENCY_CONFLICT" });

  const other = await start("once.yaml", await server.makeToken({ tenant: "other" }));
  expect([other.status, other.json.run === run]).toEqual([202, false]);
});

test("an exporter that sends protobuf is told how to send JSON", async () => {
  const headers = { "content-type": "application/x-protobuf" };
  const { status, json } = await server.request("POST", "/v1/traces", { headers, body: "\n\0" });

  expect([status, json.detail]).toEqual([400, expect.stringContaining("http/json")]);
});

test("a member that is left out is named as required", async () => {
  const { json } = await ann.post("/000000000000/gates/review/decisions", { decision: "approved" });

  expect(json.detail).toBe("The request is not valid at body.expect: is required.");
});
