import { describe } from "vitest";
import { startRelay } from "../../scripts/services/relay.ts";
import { Api, fileOf, verifier } from "../server/verification/api.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { test, until } from "../support/project.ts";
import { noS3, useS3 } from "../support/s3.ts";
import { Server } from "../support/server.ts";

const s3 = useS3();
const postgres = usePostgres();

const reads = verifier(
  "reads",
  { doc: { type: "media", formats: ["text"] } },
  { kind: "assert", path: "steps.read.output", operator: "is_object" },
  { steps: [{ id: "read", action: { kind: "extract", from: "inputs.doc" } }] },
);
const doc = (text: string) => ({ doc: { kind: "file", format: "text", ...fileOf(text) } });

function variablesFor(url: string) {
  const { origin, pathname, username, password } = new URL(url);

  return {
    PROVISO_BLOB_URL: `s3:/${pathname}`,
    AWS_ENDPOINT_URL: origin,
    AWS_ACCESS_KEY_ID: username,
    AWS_SECRET_ACCESS_KEY: password,
  };
}

describe.skipIf(noS3).concurrent("with PROVISO_BLOB_URL", () => {
  test("a run's log is in the bucket without the secret, and a lost one fails the audit", async ({
    scratch,
    expect,
  }) => {
    const url = await s3.url();
    const steps = [{ id: "say", run: 'echo ran >> ran; echo "key $AWS_SECRET_ACCESS_KEY"; seq 100000' }];
    const project = scratch({ "proviso.yaml": { name: "say", steps } });
    Object.assign(project.env, variablesFor(url));

    const refused = await project.run("run", "--json", { env: { AWS_SECRET_ACCESS_KEY: "wrong" } });
    expect(refused.json.error.message).toContain("refused the key");
    expect((await project.run("run")).code).toBe(0);
    expect(project.read("ran")).toBe("ran\n");

    const { stdout } = await project.run("log", "say");
    expect(stdout.slice(-100)).toContain("100000");
    expect(stdout.includes(new URL(url).password)).toBe(false);

    const without = await project.run("audit", "--json", { env: { PROVISO_BLOB_URL: "" } });
    expect(without.json.error.code).toBe("STORE_BUCKET_MISMATCH");
    expect((await project.run("gc", "--json")).json.removed).toBe(0);
    expect((await project.run("audit")).code).toBe(0);

    const server = await s3.server();
    const listing = await (await server.fetch(`?list-type=2&prefix=${url.split("/").at(-1)}/`)).text();
    for (const [, key] of listing.matchAll(/<Key>(.*?)</g))
      await server.fetch(`/${key}`, { method: "DELETE" });
    expect((await project.run("audit")).code).toBe(1);
  });

  test("a server presigns uploads, gives no verdict in an outage, and keeps the key from its steps", async ({
    scratch,
    expect,
    onTestFinished,
  }) => {
    const relay = await startRelay(await s3.url());
    const steps = [
      { id: "look", run: 'echo "[$AWS_SECRET_ACCESS_KEY$PROVISO_BLOB_URL]" > part; mv part seen' },
    ];
    const project = scratch({ "proviso.yaml": { name: "look", steps } });
    // It is also how long an outage is sat out, and so how long a busy bucket may take.
    Object.assign(project.env, variablesFor(relay.url), { PROVISO_LEASE_SECONDS: "8" });
    const server = await Server.start(project);
    onTestFinished(() => Promise.all([server.kill(), relay.close()]).then(() => {}));

    const api = await Api.of(server);
    const uid = await api.register(reads);
    const [{ plan }] = await api.plan(fileOf("hello"));
    const headers = plan.data.required_headers.map(({ name, value }) => [name, value]);
    const upload = (body) => fetch(plan.data.put_url, { method: "PUT", headers, body });

    expect(plan.protocol).toBe("single_put");
    await upload("jello");
    expect((await api.judged(uid, doc("hello"))).outcome).toBe("inconclusive");
    expect((await upload("hello")).status).toBe(200);
    expect((await api.judged(uid, doc("hello"))).outcome).toBe("passed");
    expect(await api.plan(fileOf("hello"))).toEqual([]);

    relay.setDown(true);
    expect((await api.execute(uid, doc("hello"))).status).toBe(503);
    relay.setDown(false);

    const started = await api.send("POST", "/v1/runs", {});
    expect(started.status, started.text).toBeLessThan(300);
    expect(await until(() => (project.exists("seen") ? project.read("seen") : undefined))).toBe("[]\n");
  });

  test.skipIf(noPostgres)(
    "a worker on another machine judges a presigned upload",
    async ({ scratch, expect, onTestFinished }) => {
      const env = { PROVISO_BLOB_URL: await s3.url(), PROVISO_DATABASE_URL: await postgres.database() };
      const [here, there] = [scratch({}), scratch({})];
      for (const project of [here, there]) Object.assign(project.env, env);
      const server = await Server.start(here);
      const worker = there.start("worker");
      onTestFinished(async () => {
        worker.child.kill("SIGKILL");
        await server.kill();
      });

      const api = await Api.of(server);
      const uid = await api.register(reads);
      const [{ plan }] = await api.plan(fileOf("hello"));
      const headers = plan.data.required_headers.map(({ name, value }) => [name, value]);
      await fetch(plan.data.put_url, { method: "PUT", headers, body: "hello" });

      const { json } = await api.enqueue(uid, doc("hello"));
      expect((await api.reaches(json.execution_id, "completed")).result.outcome.verdict).toBe("passed");
    },
  );
});
