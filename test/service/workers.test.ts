import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ask } from "../../scripts/services/postgres.ts";
import { type Relay, startRelay } from "../../scripts/services/relay.ts";
import { Api, card, positive, total } from "../server/verification/api.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { Scratch, type Started, until } from "../support/project.ts";
import { end, Server } from "../support/server.ts";

const postgres = usePostgres();
const jobs = "graphile_worker.jobs";
const calls = [];
const replies = [];

const receiver = createServer((request, response) => {
  calls.push(request.headers["idempotency-key"]);

  const reply = replies.shift() ?? 200;
  if (reply !== "hang") response.writeHead(reply, { "retry-after": "0" }).end();
});

let url: string;
let relay: Relay;
let origin: string;
let one: Server;
let other: Server;
let api: Api;
let watched: Api;
let uid: string;
let machine: Scratch;
let worker: Started;

async function startWorker() {
  const started = machine.start("worker");
  await until(() => started.output().includes('"working"'));

  return started;
}

const enqueue = async (by = api, value = 1) => (await by.enqueue(uid, total(value))).json.execution_id;
const isQueueEmpty = async () => (await ask(url, `SELECT FROM ${jobs}`)).length === 0;
const delivered = (id) =>
  until(async () => (await api.state(id)).json.dispatches?.find(({ status }) => status === "delivered"));

test("with the embedded store, a worker is refused and makes no store", async () => {
  const project = new Scratch();
  const { code, stderr } = await project.run("worker");

  expect([code, project.exists(".proviso")]).toEqual([2, false]);
  expect(stderr).toContain("PROVISO_DATABASE_URL");
  await project.cleanUp();
});

describe.skipIf(noPostgres)("two servers and a worker with no project", () => {
  beforeAll(async () => {
    await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve));
    origin = `http://127.0.0.1:${receiver.address().port}`;
    url = await postgres.database();
    relay = await startRelay(url);

    const serve = () => {
      const project = new Scratch();
      project.env.PROVISO_DATABASE_URL = url;
      return Server.start(project, { flags: ["--allow-origin", origin] });
    };
    [one, other] = await Promise.all([serve(), serve()]);

    machine = new Scratch({ "graphile-worker.config.js": "process.exit(9);" });
    Object.assign(machine.env, {
      PROVISO_DATABASE_URL: relay.url,
      PROVISO_LEASE_SECONDS: "4",
      GRAPHILE_WORKER_SCHEMA: "elsewhere",
      PGDATABASE: "elsewhere",
    });

    api = await Api.of(one);
    uid = await api.register(positive);

    const prompt = { provider: "openai", model: "small", messages: [{ role: "user", content: "Hello" }] };
    const verifier = { kind: "Verifier", name: "positive", version: "1.0.0" };
    const on_failure = [{ kind: "http", method: "post", url: origin }];
    watched = new Api(other, one.token);
    watched.subject = await api.register(
      card("Agent", "watched", { prompt, verified_by: [{ verifier, on_failure }] }),
    );
  });

  afterAll(async () => {
    await Promise.all([one?.cleanUp(), other?.cleanUp(), machine?.cleanUp()]);
    await relay?.close();
    receiver.close().closeAllConnections();
  });

  test("requests with one key, at both servers at once, make one execution and one job", async () => {
    const twin = Object.assign(new Api(other, one.token), { subject: api.subject });
    const answers = await Promise.all(
      [api, twin, api, twin].map((each) => each.enqueue(uid, total(1), "the-same-key")),
    );

    expect(answers.map(({ status }) => status)).toEqual([202, 202, 202, 202]);
    expect(new Set(answers.map(({ json }) => json.execution_id)).size).toBe(1);
    expect(await ask(url, `SELECT FROM ${jobs}`)).toHaveLength(1);
  });

  test("a token that is revoked at one server is refused at once by the other", async () => {
    const { token } = other;

    expect((await other.request("GET", "/session")).status).toBe(200);
    await one.request("DELETE", "/session", { token });
    expect((await other.request("GET", "/session")).status).toBe(401);
  });

  test("a server says that work waits, until a worker does it, even if its first fetch gets no answer", async () => {
    const id = await enqueue();
    await until(() => one.process.output().includes("no worker is running"));

    // The name of the statement that fetches ten jobs.
    relay.loseAnswerTo("get_job10/");
    worker = await startWorker();

    expect((await api.reaches(id, "completed")).result.outcome.verdict).toBe("passed");
    // If the worker loses its short lease meanwhile, a server frees the job instead.
    await until(() =>
      [worker, one.process, other.process].some((each) =>
        each.output().includes("jobs that nobody worked on are free again"),
      ),
    );
  });

  test("a failed verdict is dispatched to an origin that only the servers were told of, and tried again", async () => {
    replies.push(503);
    const { dispatch_id } = await delivered(await enqueue(watched, -1));

    expect(calls.splice(0)).toEqual([dispatch_id, dispatch_id]);
  });

  test("an execution that keeps losing its worker is given up", async () => {
    const id = await enqueue();
    await api.reaches(id, "completed");

    const job = JSON.stringify([{ task: "execution", payload: { tenant: "default", id, tries: 0 } }]);
    await ask(url, "UPDATE proviso.executions SET status = 'running', interruptions = 19 WHERE id = $1", [
      id,
    ]);
    await ask(url, "SELECT proviso.enqueue($1)", [job]);

    expect((await api.reaches(id, "errored")).error.message).toContain("20 times");
  });

  test("a paused worker's dispatch is taken over, and it records nothing when it wakes", async () => {
    replies.push("hang");
    const id = await enqueue(watched, -1);
    await until(() => calls.length === 1);

    const paused = worker;
    paused.child.kill("SIGSTOP");
    worker = await startWorker();
    const { dispatch_id } = await delivered(id);

    receiver.closeAllConnections();
    paused.child.kill("SIGCONT");
    await until(() => paused.output().includes("the queue is started again"));

    expect(await end(paused, "SIGTERM")).toBe(0);
    expect(await ask(url, "SELECT status FROM proviso.dispatches WHERE id = $1", [dispatch_id])).toEqual([
      { status: "delivered" },
    ]);
    expect(new Set(calls.splice(0))).toEqual(new Set([dispatch_id]));
  });

  test("while the database is down servers answer 503, and afterwards the worker goes on and can drain", async () => {
    const server = await postgres.server();
    await server.stop("crash");

    expect((await one.request("GET", "/readyz")).status).toBe(503);
    expect((await api.enqueue(uid, total(1))).status).toBe(503);
    expect((await one.request("GET", "/healthz")).status).toBe(200);

    await server.start();
    await api.reaches(await enqueue(), "completed");
    await until(isQueueEmpty);

    expect(await end(worker, "SIGTERM")).toBe(0);
  });
});
