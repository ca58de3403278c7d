import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { ask } from "../../scripts/services/postgres.ts";
import { insertRunJob } from "../../src/store/service/runs.ts";
import { openSqliteTables } from "../../src/store/sqlite/tables.ts";
import { Api, card, fileOf, verifier } from "../server/verification/api.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { Scratch, until } from "../support/project.ts";
import { noS3, useS3 } from "../support/s3.ts";
import { release, runsOf } from "../support/served-runs.ts";
import { Server } from "../support/server.ts";

const postgres = usePostgres();
const s3 = useS3();

const reads = verifier(
  "reads",
  { doc: { type: "media", formats: ["text"], max_bytes: 1000 } },
  { kind: "assert", path: "steps.read.output", operator: "is_string" },
  { steps: [{ id: "read", action: { kind: "extract", from: "inputs.doc" } }] },
);
const steps = [
  { id: "build", run: "seq -f %0100g 3000" },
  { id: "wait", idempotent: true, run: "touch began; until [ -e go ]; do sleep 0.05; done" },
];

test.skipIf(noPostgres || noS3)(
  "a killed server's tokens, evidence and unfinished work go on in PostgreSQL and a bucket",
  async () => {
    const calls = [];
    const receiver = createServer((_request, response) => calls.push(response) > 1 && response.end());
    await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve));
    const origin = `http://127.0.0.1:${receiver.address().port}`;
    const flags = ["--allow-origin", origin];

    const [server, url, bucket] = await Promise.all([
      Server.start({ "proviso.yaml": { name: "ship", steps } }, { flags }),
      postgres.database(),
      s3.url(),
    ]);
    const { project } = server;
    const env = { PROVISO_DATABASE_URL: url, PROVISO_BLOB_URL: bucket };
    onTestFinished(() => server.cleanUp().finally(() => receiver.close()));

    const api = new Api(server, await server.makeToken({ tenant: "acme" }));
    const uid = await api.register(reads);
    const prompt = { provider: "openai", model: "small", messages: [{ role: "user", content: "Hello" }] };
    const on_failure = [{ kind: "http", method: "post", url: origin, body: {} }];
    const verified_by = [{ verifier: { kind: "Verifier", name: "reads", version: "1.0.0" }, on_failure }];
    api.subject = await api.register(card("Agent", "desk", { prompt, verified_by }));
    const inputs = { doc: { kind: "file", format: "text", ...(await api.upload("größe")) } };

    const first = (await api.enqueue(uid, inputs, "key-0001")).json.execution_id;
    const run = await runsOf(server, api.token).start();
    expect(JSON.stringify(await api.reaches(first, "completed"))).toContain('"verdict":"failed"');
    await until(() => calls.length > 0);
    await until(() => project.exists("began"));
    expect((await project.run("store", "copy", "--json", { env })).json.error.message).toContain("A server");

    const last = (await api.enqueue(uid, inputs)).json.execution_id;
    await server.kill();

    const copy = await project.run("store", "copy", "--json", { env });
    expect(copy.json).toMatchObject({
      runs: 1,
      evidence: 1,
      audit: { ok: true },
    });
    expect(copy.stderr).toBe("");

    const rows = await ask(url, "SELECT FROM proviso.tokens UNION ALL SELECT FROM proviso.executions");
    expect(rows).toHaveLength(4);
    expect(copy.json.rows).toBeGreaterThan(rows.length);
    expect(await ask(url, "SELECT FROM proviso.blobs WHERE size > 1000")).toEqual([]);

    project.remove(".proviso/evidence");
    project.write({ go: "" });
    await server.restart({ flags, env });
    project.start("worker", { env });

    expect((await api.enqueue(uid, inputs, "key-0001")).json.execution_id).toBe(first);
    for (const id of [first, last])
      await until(async () => (await api.state(id)).json.dispatches?.[0]?.status === "delivered");
    expect(await api.judged(uid, inputs)).toMatchObject({ outcome: "failed" });
    await until(async () => (await api.send("GET", `/v1/runs/${run}`)).json.status === "succeeded");
    expect((await server.request("GET", `/v1/runs/${run}`)).status).toBe(404);
  },
);

test.skipIf(noPostgres || noS3)(
  "a notice that was still owed is sent, and an upload that was not yet accepted is judged",
  async () => {
    const notices = [];
    const receiver = createServer(async (request, response) => {
      notices.push(await json(request));
      response.end();
    });
    await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve));

    const project = new Scratch({ "proviso.yaml": release, "notes.md": "one" });
    project.env.PROVISO_BLOB_URL = await s3.url();
    const [server, url] = await Promise.all([Server.start(project), postgres.database()]);
    onTestFinished(() => server.cleanUp().finally(() => receiver.close()));

    const api = await Api.of(server);
    const uid = await api.register(reads);
    const [{ plan }] = await api.plan(fileOf("hello"));
    const headers = plan.data.required_headers.map(({ name, value }) => [name, value]);
    await fetch(plan.data.put_url, { method: "PUT", headers, body: "hello" });
    const { run } = await runsOf(server, api.token).run();
    await server.kill();

    // As a server leaves it that dies between a run's stop and its notice, and one that dies before a start.
    const tables = await openSqliteTables(join(project.dir, ".proviso"));
    const duty = { tenant: "default", actor: "human:ada", cause: "start", run_seq: 0, project_seq: 0 };
    for (const id of [run, "unstarted"])
      await tables.write((writer) => insertRunJob(writer, { ...duty, id, run: id }));
    await tables.close();

    const env = { PROVISO_DATABASE_URL: url };
    expect((await project.run("store", "copy", "--json", { env })).json).toMatchObject({
      evidence: 1,
      jobs: 1,
    });
    await server.restart({ flags: ["--notify", `http://127.0.0.1:${receiver.address().port}/`], env });
    project.start("worker", { env });

    // This card fails every text that it can read. One that it lacks is inconclusive.
    const doc = { kind: "file", format: "text", ...fileOf("hello") };
    expect(await api.judged(uid, { doc })).toMatchObject({ outcome: "failed" });
    await until(() => notices.length > 0);
    expect(notices).toMatchObject([{ type: "run.waiting", run, url: `${server.url}/v1/runs/${run}` }]);
    expect(await ask(url, "SELECT FROM proviso.run_duties WHERE run = $1", [run])).toEqual([]);
  },
);
