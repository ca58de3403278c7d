import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type ModelServer, startModelServer } from "../../support/model-server.ts";
import { until } from "../../support/project.ts";
import { Server } from "../../support/server.ts";
import { Api, positive, total, verifier } from "./api.ts";

let server: Server;
let models: ModelServer;
let api: Api;

beforeAll(async () => {
  models = await startModelServer([{ connection: "hang" }]);

  const agents = { local: { use: "openai-compatible", base_url: `${models.origin}/v1`, model: "small" } };
  server = await Server.start({
    "proviso.yaml": { name: "served", agents, steps: [{ id: "a", run: "true" }] },
  });
  api = await Api.of(server);
});

afterAll(async () => {
  await server.cleanUp();
  await models.close();
});

function inStore<T>(work: (database: DatabaseSyncInstance) => T): T {
  const database = new DatabaseSync(server.project.path(".proviso/server.db"));

  try {
    return work(database);
  } finally {
    database.close();
  }
}

test("1,000 accepted executions each get one result, however often the server is killed", async () => {
  const uid = await api.register(positive);
  const ids = new Map<number, string>();
  const seen = new Map<string, string>();

  for (let goal = 200; goal <= 1000; goal += 200) {
    const waiting = Array.from({ length: 1000 }, (_, n) => n)
      .filter((n) => !ids.has(n))
      .values();

    const client = async () => {
      for (const n of waiting) {
        const reply = await api.enqueue(uid, total(n), `request-${n}`).catch(() => undefined);
        if (!reply) return;

        expect(reply.status).toBe(202);
        if (ids.set(n, reply.json.execution_id).size === goal) await server.kill();
      }
    };
    await Promise.all(Array.from({ length: 16 }, client));
    await server.kill();

    const rows = inStore((store) =>
      store.prepare("SELECT id, ended_at FROM executions WHERE result IS NOT NULL").all(),
    );
    for (const { id, ended_at } of rows as { id: string; ended_at: number }[]) {
      expect(seen.get(id) ?? String(ended_at)).toBe(String(ended_at));
      seen.set(id, String(ended_at));
    }

    await server.restart();
  }

  expect(new Set(ids.values()).size).toBe(1000);

  await until(
    () =>
      inStore((store) => store.prepare("SELECT id FROM executions WHERE result IS NULL").all()).length === 0,
    90_000,
  );

  const rows = inStore((store) => store.prepare("SELECT id, result FROM executions").all()) as Record<
    "id" | "result",
    string
  >[];
  const judged = new Map(rows.map(({ id, result }) => [id, JSON.parse(result).outcome.evidence]));

  expect(judged).toEqual(new Map(Array.from(ids, ([n, id]) => [id, total(n)])));
  expect((await api.state(ids.get(0) as string)).json.status).toBe("completed");
}, 120_000);

test("stuck work starves no other tenant, starts again after a kill, and ends if the server keeps dying", async () => {
  const prompt = {
    provider: "openai",
    model: "any",
    messages: [{ role: "user", content: "Judge." }],
    response_format: "verdict",
  };
  const agent = { prompt, execution_route: { kind: "wyrd_gateway", deployment: "local" } };
  const stuck = await api.register(verifier("stuck", {}, { kind: "agent", agent }));

  const id = (await api.enqueue(stuck)).json.execution_id;
  await until(() => models.requests.length === 1);

  await server.restart();
  await until(() => models.requests.length === 2);

  await server.kill("SIGTERM");
  const counts = inStore((store) =>
    store.prepare("SELECT status, failures, interruptions FROM executions WHERE id = ?").all(id),
  );
  expect(counts).toEqual([{ status: "pending", failures: 0, interruptions: 1 }]);

  inStore((store) =>
    store
      .prepare("UPDATE executions SET interruptions = 19, status = 'running', due_at = NULL WHERE id = ?")
      .run(id),
  );
  await server.restart();
  expect(await api.reaches(id, "errored")).toMatchObject({
    status: "errored",
    error: { code: "WYRD_SPEC_500_INTERNAL" },
  });

  const other = await Api.of(server, await server.makeToken({ tenant: "other" }));
  const quick = await other.register(positive);

  await Promise.all(Array.from({ length: 20 }, () => api.enqueue(stuck)));
  await other.reaches((await other.enqueue(quick, total(1))).json.execution_id, "completed");

  await server.kill();
  expect(
    inStore((store) => store.prepare("SELECT id FROM executions WHERE status = 'running'").all()),
  ).toHaveLength(6);
}, 120_000);
