import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ask } from "../../scripts/services/postgres.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { Scratch, until } from "../support/project.ts";
import { held, release, runsOf } from "../support/served-runs.ts";
import { Server } from "../support/server.ts";

const postgres = usePostgres();

const files = {
  "proviso.yaml": release,
  "notes.md": "one",
  "flaky.yaml": { name: "flaky", steps: [{ id: "try", run: "echo tried >> tries; false" }] },
  "slow.yaml": {
    name: "slow",
    steps: [
      { id: "hold", run: "echo began >> slow.log; echo at work; until [ -e slow.go ]; do sleep 0.2; done" },
    ],
  },
  "deploy.yaml": held("deploy"),
  "ask.yaml": {
    name: "ask",
    inputs: { version: { default: "1" } },
    steps: [{ id: "review", gate: { binds: ["input:version"] } }],
  },
};

// The tests follow one another: server A loses its processes one by one, while B stays.
describe.skipIf(noPostgres)("two servers in two folders, on one database", () => {
  const notices: { run: string; url: string }[] = [];
  const receiver = createServer(async (request, response) => {
    notices.push(JSON.parse(await text(request)));
    response.end();
  });
  let url: string;
  let a: Server;
  let b: Server;
  let atA: ReturnType<typeof runsOf>;
  let atB: ReturnType<typeof runsOf>;

  const sql = (statement: string) => ask(url, statement);
  const eventsOf = async (run: string) =>
    (await atB.get(`/${run}/export`)).text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .map((line) => line.event ?? line);

  beforeAll(async () => {
    url = await postgres.database();
    await new Promise<void>((resolve) => receiver.listen(0, "127.0.0.1", resolve));
    const flags = ["--notify", `http://127.0.0.1:${receiver.address().port}/`];

    [a, b] = await Promise.all(
      ["one", "another"].map((notes) => {
        const project = new Scratch({ ...files, "notes.md": notes });
        project.env.PROVISO_DATABASE_URL = url;
        return Server.start(project, { flags });
      }),
    );
    const token = await a.makeToken({ name: "ada", actor: "human", tenant: "acme" });
    [atA, atB] = [runsOf(a, token), runsOf(b, token)];
  });

  afterAll(async () => {
    receiver.close();
    await Promise.all([a?.cleanUp(), b?.cleanUp()]);
  });

  test("either server answers for a run from the holder's files, and only the holder drives it", async () => {
    const run = await atA.start();
    const view = await atB.stopped(run);
    expect(view).toMatchObject({ status: "waiting", elsewhere: false, gates: [{ state: "satisfied" }, {}] });
    expect((await b.request("GET", `/v1/runs/${run}`)).status).toBe(404);

    const { subjects } = (await atB.get(`/${run}/gates/review/review`)).json;
    const content = await atB.get(`/${run}/gates/review/content?key=notes.md&digest=${subjects[0].after}`);
    expect(content.text).toBe("one");

    const unseen = await atB.post(`/${run}/gates/review/decisions`, {
      decision: "approved",
      expect: "other",
    });
    expect([unseen.status, unseen.json.code]).toEqual([409, "GATE_DIGEST_MISMATCH"]);
    expect((await atB.decide(run)).json.recorded).toBe(true);
    expect((await atB.stopped(run)).status).toBe("succeeded");
    expect([a.project.lines("published").length, b.project.exists("published")]).toEqual([1, false]);

    const events = await eventsOf(run);
    expect(events.filter(({ type }) => type === "run_resumed")).toHaveLength(1);
    expect(events.findLast(({ type }) => type === "decision").actor).toBe("human:ada");
    await until(async () => (await sql("SELECT FROM proviso.asks")).length === 0);
  });

  test("what a step has printed so far is read through any server, while runs fill all the holder's places", async () => {
    const run = await atA.start("slow.yaml");
    await until(async () => (await atB.get(`/${run}/log/1`)).text === "at work\n");
    const others = await Promise.all(Array.from({ length: 8 }, () => atA.start("slow.yaml")));
    await until(() => a.project.lines("slow.log").length === 8);
    expect((await atB.get(`/${run}/attempts/1/lines`)).json.text).toBe("at work\n");

    expect((await atB.post(`/${run}/cancel`)).json.status).toBe("cancelled");
    await until(() => a.project.lines("slow.log").length === 9);
    a.project.write({ "slow.go": "" });
    await Promise.all(others.map(atA.stopped));
  });

  test("a key starts one run across servers, and no repeat of its job tries the failed step again", async () => {
    const options = {
      token: atA.token,
      body: { file: "flaky.yaml" },
      headers: { "idempotency-key": "only-once" },
    };
    await sql(`CREATE TABLE public.seen AS SELECT * FROM graphile_worker._private_jobs LIMIT 0;
      CREATE FUNCTION public.see() RETURNS TRIGGER LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO public.seen SELECT new.*; RETURN NULL; END';
      CREATE TRIGGER see AFTER INSERT ON graphile_worker._private_jobs FOR EACH ROW
        WHEN (new.key LIKE 'run %') EXECUTE FUNCTION public.see()`);

    const replies = await Promise.all([a, b, a, b].map((one) => one.request("POST", "/v1/runs", options)));
    const { run } = replies[0].json;
    expect(replies.map(({ json }) => json.run)).toEqual(Array(4).fill(run));
    expect((await atB.stopped(run)).status).toBe("failed");

    await sql(`DROP TRIGGER see ON graphile_worker._private_jobs;
      INSERT INTO graphile_worker._private_jobs (task_id, payload, key) SELECT task_id, payload, key FROM public.seen`);
    const tries = () =>
      [a, b].flatMap(({ project }) => (project.exists("tries") ? project.lines("tries") : []));
    await atB.stopped(run);
    expect(tries()).toHaveLength(1);

    expect((await atB.post(`/${run}/resume`)).json.code).toBe("RUN_FAILED");
    const client = { env: { PROVISO_SERVER: b.url, PROVISO_TOKEN: atB.token } };
    const retried = await b.project.run("resume", "--retry", "--run", run, "--json", client);
    expect([retried.code, retried.json.status]).toEqual([1, "failed"]);
    expect(tries()).toHaveLength(2);
  });

  test("a paused worker's run is taken over, and its effect is uncertain and never repeated", async () => {
    const worker = a.project.start("worker", { env: { PROVISO_LEASE_SECONDS: "4" } });
    await until(async () => (await sql("SELECT FROM proviso.leases WHERE role = 'worker'")).length > 0);
    await until(() => notices.length > 0);
    expect(notices[0].url).toContain(`/v1/runs/${notices[0].run}`);

    // The server goes by what it saw up to a second ago.
    await new Promise((resolve) => setTimeout(resolve, 1100));
    const run = await atA.start("deploy.yaml");
    await until(() => a.project.exists("deploy.log"));
    worker.child.kill("SIGSTOP");

    expect((await atB.stopped(run)).status).toBe("uncertain");
    worker.child.kill("SIGCONT");
    expect((await atB.post(`/${run}/steps/hold/resolve`, { resolution: "done" })).status).toBe(200);
    expect((await atB.stopped(run)).status).toBe("succeeded");
    expect(a.project.lines("deploy.log")).toEqual(["began", "after"]);
    expect((await atB.get(`/${run}/audit`)).json).toMatchObject({ ok: true, findings: [] });

    worker.child.kill("SIGTERM");
    expect((await worker.done).code).toBe(0);
  });

  test("a run in the queue is running, and its stream of events stays open", async () => {
    // As if a worker of every runner lived, and had no place free.
    await sql(`INSERT INTO proviso.leases
      SELECT DISTINCT 'full ' || runner, runner, now() + '1 hour', 'worker' FROM proviso.leases`);
    await new Promise((resolve) => setTimeout(resolve, 1100));

    const run = await atA.start();
    const stream = atB.get(`/${run}/events?until=stop`);
    expect((await atB.get(`/${run}`)).json).toMatchObject({
      status: "running",
      reason: "it waits for a worker",
    });
    expect((await atB.post(`/${run}/resume`)).json.reason).toBe("it waits for a worker");

    await sql("DELETE FROM proviso.leases WHERE id LIKE 'full %'");
    expect((await stream).text).toMatch(/"run_stopped".*event: end/s);
  });

  test("a silent holder's files are unknowable, and an ask that reaches it late is not acted on", async () => {
    const [{ run, gates }, anywhere] = await Promise.all([atA.run(), atA.run("ask.yaml")]);
    const approve = () =>
      atB.post(`/${run}/gates/review/decisions`, { decision: "approved", expect: gates[1].digest });
    b.project.write({ "notes.md": "one" });

    a.process.child.kill("SIGSTOP");
    const late = await approve();
    expect([late.status, late.json.code]).toEqual([503, "RUNNER_UNAVAILABLE"]);
    a.process.child.kill("SIGCONT");
    expect((await atB.get(`/${run}`)).json.gates[1].state).toBe("pending");

    await a.kill("SIGTERM");
    expect((await approve()).json.detail).toContain("Nothing was recorded");
    expect((await atB.get(`/${run}`)).json).toMatchObject({
      elsewhere: true,
      gates: [{ state: "unknown" }, {}],
    });
    expect((await atB.get(`/${run}/gates/review/standing`)).json.rests_on).toMatchObject([
      { state: "unknown" },
    ]);
    expect((await atB.get(`/${run}/authorize/publish`)).json.authorized).toBe(false);
    expect((await atB.get(`/${run}/gates/tests/review`)).json.subjects).toEqual([]);
    expect((await atB.get(`/${run}/gates/tests/diff`)).json).toMatchObject({
      changes: [],
      missing: [{ key: "notes.md", reason: "is not knowable from here" }],
    });
    expect((await atB.post(`/${run}/cancel`)).json.status).toBe("cancelled");
    expect((await atB.stopped(run)).status).toBe("cancelled");

    await atB.decide(anywhere.run);
    expect((await atB.stopped(anywhere.run)).status).toBe("succeeded");
  });
});
