import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "../../support/project.ts";
import { Server } from "../../support/server.ts";
import { Api, verifier } from "./api.ts";

const [even, odd] = ["9007199254740992", "9007199254740993"];

const workflow = {
  name: "pay",
  inputs: { order: null },
  steps: [{ id: "pay", run: ["sh", "-c", 'echo "$1" > seen', "sh", "${{ inputs.order }}"] }],
};

let server: Server;

beforeAll(async () => {
  server = await Server.start({ "proviso.yaml": workflow });
});
afterAll(() => server.cleanUp());

const post = (path: string, body: string) =>
  server.request("POST", path, { body, headers: { "content-type": "application/json" } });

test("a run's inputs keep their digits", async () => {
  const order = `{"id":${odd},"price":1.10}`;
  await post("/v1/runs", `{"inputs":{"order":${order}}}`);

  expect(await until(() => server.project.lines("seen")[0])).toBe(order);
});

test("a body with a repeated key is refused", async () => {
  const { status, json } = await post("/v1/runs", '{"inputs":{"order":1,"order":2}}');

  expect([status, json.detail]).toEqual([400, expect.stringContaining('the key "order" twice')]);
});

test("a setting may be written as 1.0", async () => {
  const { status } = await post(
    "/v1/verification/evidence",
    `{"files":[{"sha256":"${"a".repeat(64)}","size_bytes":1.0}]}`,
  );

  expect(status).toBe(200);
});

test("a registered card compares exactly, at once or from the queue, and its result has the digits", async () => {
  const api = await Api.of(server);
  const check = { kind: "assert", path: "inputs.id", operator: "not_equals", expected: "ID" };
  const card = JSON.stringify(verifier("other", { id: { type: "json" } }, check)).replace('"ID"', odd);
  const { uid } = (await post("/v1/cards", card)).json;
  const request = (id: string) =>
    `{"verifier_card_uid":"${uid}","card_uid":"${api.subject}","inputs":{"id":{"kind":"json","value":${id}}}}`;

  expect((await api.send("GET", `/v1/cards/${uid}`)).text).toContain(`"expected":${odd}`);
  expect((await post("/v1/verification/execute", request(even))).json.outcome.verdict).toBe("passed");

  const { json } = await post("/v1/verification/enqueue", request(odd));
  const ended = await until(async () => {
    const reply = await api.state(json.execution_id);
    return reply.json.status === "completed" && reply;
  });

  expect(ended.json.result.outcome.verdict).toBe("failed");
  expect(ended.text).toContain(`"actual":${odd}`);
});
