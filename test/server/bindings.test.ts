import { createHmac } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { savedFiles } from "../support/manual.ts";
import { until } from "../support/project.ts";
import { Server } from "../support/server.ts";

const calls = [];
/** By path, the replies to give before the usual one. `hang` gives none. */
const scripts = {};
const usual = {
  "/api/chat.postMessage": [200, {}, '{"ok":true}'],
  "/v2/enqueue": [202, {}, '{"status":"success"}'],
};

const receiver = createServer(async (request, response) => {
  const { pathname: path, searchParams: query } = new URL(request.url, origin);
  calls.push({ path, query, method: request.method, headers: request.headers, body: await text(request) });

  const reply = scripts[path]?.shift() ?? usual[path] ?? [200];
  if (reply !== "hang") response.writeHead(reply[0], reply[1]).end(reply[2]);
});

let origin: string;
let server: Server;
let env: Record<string, string>;
let turn: string;
let rival: string;

const card = (kind, name, spec, version = "1.0.0") => ({
  apiVersion: "wyrd/v1",
  kind,
  metadata: { name, version },
  spec,
});
const ref = (name, kind = "Verifier") => ({ kind, name, version: "1.0.0" });
const hook = (path, more = {}) => ({
  kind: "http",
  method: "post",
  url: origin + path,
  body: { verdict: "{{verdict}}" },
  ...more,
});
const callsTo = (path) => calls.filter((call) => call.path === path);
const get = async (path) => (await server.request("GET", path)).json;
const bindingOf = (id) => get(`/v1/verification/bindings/${id}`);

async function post(path, body) {
  const reply = await server.request("POST", path, { body });
  if (reply.status >= 300) throw new Error(reply.text);

  return reply.json;
}

async function register(...parts) {
  const { uid } = await post("/v1/cards", card(...parts));

  return { uid, bindings: (await get(`/v1/cards/${uid}`)).status?.verification?.binding_ids };
}

const prompt = { provider: "openai", model: "small", messages: [{ role: "user", content: "Hello" }] };
const watched = (name, on_failure, version?) =>
  register("Agent", name, { prompt, verified_by: [{ verifier: ref("turn"), on_failure }] }, version);

async function say(subject, value, { via = "enqueue", ...more } = {}) {
  const body = {
    verifier_card_uid: turn,
    card_uid: subject.uid,
    inputs: { said: { kind: "json", value } },
    ...more,
  };

  return (await post(`/v1/verification/${via}`, body)).execution_id;
}

/** The execution's state, once it and its dispatches have ended. */
const settled = (id) =>
  until(async () => {
    const state = await get(`/v1/verification/executions/${id}`);

    return (
      state.status === "completed" &&
      state.dispatches.every(({ status }) => /delivered|failed/.test(status)) &&
      state
    );
  });

const nextOf = (binding, last = null) =>
  until(async () => {
    const id = (await bindingOf(binding)).last_execution_id;

    return id !== last && id;
  });

const requirement = (id, check) => ({ id, statement: id, check: { kind: "assert", ...check } });

beforeAll(async () => {
  await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve));
  origin = `http://127.0.0.1:${receiver.address().port}`;
  env = Object.fromEntries(
    ["DESK", "SLACK", "PAGER"].flatMap((name) => [
      [`PROVISO_CONNECTION_${name}`, `secret-of-${name}`],
      [`PROVISO_CONNECTION_${name}_ORIGIN`, origin],
    ]),
  );
  server = await Server.start(
    {},
    { flags: ["--allow-origin", origin], env: { ...env, PROVISO_CONNECTION_DESK_TENANT: "default" } },
  );
  rival = await server.makeToken({ tenant: "rival" });

  const polite = requirement("polite", { path: "inputs.said.ok", operator: "equals", expected: true });
  turn = (await register("Verifier", "turn", { inputs: { said: { type: "json" } }, requirements: [polite] }))
    .uid;
});

afterAll(async () => {
  await server?.cleanUp();
  receiver.closeAllConnections();
  receiver.close();
});

test("a failed enqueued execution, and nothing else, fires signed dispatches in each wire format", async () => {
  const desk = await register(
    "Operator",
    "desk",
    hook("/desk?of={{subject_ref}}", { auth: { scheme: "bearer", connection: "desk" } }),
  );
  const agent = await watched("helpdesk", [
    ref("desk", "Operator"),
    {
      kind: "notify",
      channel: { kind: "slack", connection: "slack", channel_id: "C1", text: "{{verifier_ref}} {{verdict}}" },
    },
    {
      kind: "notify",
      channel: {
        kind: "pager_duty",
        connection: "pager",
        route: "ml",
        severity: "error",
        summary: "{{summary}}",
      },
    },
  ]);

  await say(agent, { ok: false }, { via: "execute" });
  for (const value of [{ ok: true }, {}])
    expect((await settled(await say(agent, value))).dispatches).toEqual([]);

  const { dispatches, execution_id, owner_card_uid } = await settled(await say(agent, { ok: false }));
  const inline = { digest: expect.stringMatching(/^sha256:/) };
  expect(dispatches).toEqual(
    [{ uid: desk.uid }, inline, inline].map((operator) => ({
      dispatch_id: expect.any(String),
      operator,
      status: "delivered",
      error: null,
    })),
  );
  expect([calls.length, owner_card_uid]).toEqual([3, agent.uid]);

  const [[http], [slack], [pager]] = ["/desk", "/api/chat.postMessage", "/v2/enqueue"].map(callsTo);
  const { dispatch_id } = dispatches[0];
  const key = Buffer.from((await get("/v1/webhooks/secret")).secret.replace("whsec_", ""), "base64");
  const signed = `${dispatch_id}.${http.headers["webhook-timestamp"]}.${http.body}`;

  expect([http.query.get("of"), http.body]).toEqual(["default/helpdesk@1.0.0", '{"verdict":"failed"}']);
  expect(http.headers).toMatchObject({
    authorization: "Bearer secret-of-DESK",
    "idempotency-key": dispatch_id,
    "webhook-id": dispatch_id,
    "webhook-signature": `v1,${createHmac("sha256", key).update(signed).digest("base64")}`,
  });
  expect([slack.headers.authorization, JSON.parse(slack.body)]).toMatchObject([
    "Bearer secret-of-SLACK",
    { channel: "C1", text: "default/turn@1.0.0 failed" },
  ]);
  expect(JSON.parse(pager.body)).toMatchObject({
    routing_key: "secret-of-PAGER",
    event_action: "trigger",
    dedup_key: dispatches[2].dispatch_id,
    payload: {
      severity: "error",
      source: "default/helpdesk@1.0.0",
      summary: expect.stringContaining("polite"),
    },
  });

  expect(await bindingOf(agent.bindings[0])).toEqual({
    binding_id: agent.bindings[0],
    owner_card_uid: agent.uid,
    card_uid: agent.uid,
    verifier_card_uid: turn,
    active: true,
    readiness: "ready",
    next_run_at: null,
    last_activated_at: expect.any(String),
    last_execution_id: execution_id,
  });
});

test("a dispatch gets three attempts, follows no redirect, and leaves the verdict alone", async () => {
  const again = (status) => [status, { "retry-after": "0" }];
  Object.assign(scripts, {
    "/flaky": [again(429), again(503)],
    "/down": [again(500), again(500), again(500)],
    "/moved": [[307, { location: `${origin}/elsewhere` }]],
  });

  const agent = await watched(
    "retried",
    ["/flaky", "/down", "/moved"].map((path) => hook(path)),
  );
  const { dispatches, result } = await settled(await say(agent, { ok: false }));

  expect(dispatches.map(({ status, error }) => [status, error?.code])).toEqual([
    ["delivered", undefined],
    ["failed", "DELIVERY_FAILED"],
    ["failed", "DELIVERY_FAILED"],
  ]);
  expect(["/flaky", "/down", "/moved", "/elsewhere"].map((path) => callsTo(path).length)).toEqual([
    3, 3, 1, 0,
  ]);
  expect(result.outcome.verdict).toBe("failed");
});

test("another tenant gets neither a binding, a connection nor the same secret", async () => {
  const agent = await watched("private", []);
  const ask = async (method, path, body?) =>
    (await server.request(method, path, { token: rival, body })).json;
  const thief = card("Operator", "thief", hook("/x", { auth: { scheme: "bearer", connection: "desk" } }));

  expect((await ask("GET", `/v1/verification/bindings/${agent.bindings[0]}`)).code).toBe(
    "WYRD_VERIFICATION_404_BINDING_NOT_FOUND",
  );
  expect((await ask("GET", "/v1/verification/bindings/7")).code).toBe("WYRD_SPEC_400_VALIDATION");
  expect((await ask("POST", "/v1/cards", thief)).code).toBe("ADDRESS_NOT_ALLOWED");
  expect((await ask("GET", "/v1/webhooks/secret")).secret).not.toBe(
    (await get("/v1/webhooks/secret")).secret,
  );
});

test("only the newest version of an owner has active bindings", async () => {
  const owners = [];
  for (const version of ["1.9.0", "1.10.0", "1.2.0"])
    owners.push(await watched("versioned", [hook("/versioned")], version));

  for (const [index, owner] of owners.entries()) {
    expect((await bindingOf(owner.bindings[0])).active).toBe(index === 1);
    expect((await settled(await say(owner, { ok: false }))).dispatches).toHaveLength(index === 1 ? 1 : 0);
  }
});

test("a quiet group is judged in order, and a change of its verdict fires, across versions of its Service", async () => {
  const inputs = { said: "verifiers.turn.inputs.said", polite: "verifiers.turn.requirements.polite.outcome" };
  const last = requirement("opens_well", {
    path: "inputs.polite[0]",
    operator: "equals",
    expected: "passed",
  });
  await register("Verifier", "chat", { inputs, order_by: "inputs.said.n", requirements: [last] });
  await register("Trigger", "quiet", { kind: "group_end", after: "1s" });

  const bot = await register("Agent", "bot", { prompt });
  const spec = {
    components: [{ alias: "bot", ref: ref("bot", "Agent"), verified_by: [{ verifier: ref("turn") }] }],
    verified_by: [
      { verifier: ref("chat"), runs_on: ref("quiet", "Trigger"), on_verdict_change: [hook("/changed")] },
    ],
  };
  const shop = await register("Service", "shop", spec);

  await say(bot, { n: 0, ok: true });
  const late = await say(bot, { n: 2, ok: false }, { group_id: "one" });
  const first = await settled(await nextOf(shop.bindings[0]));
  expect(first).toMatchObject({
    group_id: "one",
    owner_card_uid: shop.uid,
    dispatches: [],
    result: { outcome: { verdict: "failed" } },
  });

  const newer = await register("Service", "shop", spec, "2.0.0");
  const before = Date.now();
  const early = await say(bot, { n: 1, ok: true }, { group_id: "one", via: "execute" });
  const second = await settled(await nextOf(newer.bindings[0]));
  const status = await bindingOf(newer.bindings[0]);

  expect(Date.parse(status.last_activated_at) - before).toBeGreaterThanOrEqual(1000);
  expect(second.group.sources.said).toEqual({ reference: inputs.said, execution_ids: [early, late] });
  expect(second.result.outcome.evidence.polite.value).toEqual(["passed", "failed"]);
  expect(callsTo("/changed").map(({ body }) => body)).toEqual(['{"verdict":"passed"}']);
  expect((await settled(first.execution_id)).group.sources.said.execution_ids).toEqual([late]);
  expect(status.group_end).toMatchObject({
    after: "1s",
    order_by: "inputs.said.n",
    sources: {
      said: {
        reference: inputs.said,
        subject_occurrence_key: "bot",
        card_uid: bot.uid,
        verifier_card_uid: turn,
      },
    },
  });
});

const driftSpec = (check) => ({
  inputs: { seen: { type: "samples", features: ["ms"] } },
  requirements: [
    {
      id: "steady",
      statement: "steady",
      check: { kind: "drift", on: "inputs.seen", condition: { kind: "Statistical" }, ...check },
    },
  ],
});

test("a binding is not ready while its baseline is missing, and takes samples from its own tenant alone", async () => {
  const signal = { kind: "Distribution", baseline_ref: ref("absent", "Data"), features: ["ms"] };
  await register(
    "Verifier",
    "spread",
    driftSpec({ method: "Spc", signal, profile: { kind: "Spc", sample_size: 5 } }),
  );

  const runs_on = { kind: "schedule", cron: "0 6 1 1 *", tz: "Asia/Tokyo" };
  const { uid, bindings } = await register("Service", "unready", {
    verified_by: [{ verifier: ref("spread"), runs_on }],
  });

  expect(await bindingOf(bindings[0])).toMatchObject({
    readiness: "baseline_not_ready",
    next_run_at: expect.stringContaining("12-31T21:00:00"),
  });

  const body = { card_uid: uid, inputs: { seen: [{ ms: 1 }] } };
  expect((await server.request("POST", "/v1/verification/samples", { token: rival, body })).status).toBe(404);
  expect((await post("/v1/verification/samples", body)).accepted).toBe(1);
});

test("each window runs once and a dispatch in flight is sent again, across SIGKILL", async () => {
  const profile = { kind: "Custom", metric_name: "ms", baseline_value: 100, alert_threshold: 10 };
  await register(
    "Verifier",
    "latency",
    driftSpec({ method: "Custom", signal: { kind: "Metric", name: "ms" }, profile }),
  );

  const body = { id: "{{execution_id}}", drifted: "{{drift.drifted_features}}/{{drift.total_features}}" };
  const verified_by = [
    {
      verifier: ref("latency"),
      runs_on: { kind: "schedule", cron: "* * * * * *" },
      on_failure: [hook("/drift", { body })],
    },
  ];
  const { uid } = await register("Service", "timed", { verified_by });

  const sample = (time, slot = "seen") => ({
    card_uid: uid,
    inputs: { [slot]: [{ ms: 200 }, { ms: 300 }] },
    recorded_at: new Date(time).toISOString(),
  });
  const from = Math.ceil(Date.now() / 1000) * 1000 + 2000;
  const times = [0, 1, 2].map((second) => from + second * 1000);

  scripts["/drift"] = ["hang"];
  await Promise.all(times.map((time) => post("/v1/verification/samples", sample(time))));
  await expect(post("/v1/verification/samples", sample(0))).rejects.toThrow("never be judged");
  await expect(post("/v1/verification/samples", sample(from, "sen"))).rejects.toThrow("The slots are: seen");

  await until(() => callsTo("/drift").length > 0);
  await server.restart();

  const idsOf = () => [...new Set(callsTo("/drift").map((call) => JSON.parse(call.body).id))].sort();
  await until(() => idsOf().length === 3);
  await register("Service", "timed", {}, "2.0.0");

  const states = await Promise.all(idsOf().map(settled));
  const found = states.map(({ result }) => result.outcome.requirements[0]);
  const windows = found.map(({ provenance: { window } }) => [
    Date.parse(window.start),
    Date.parse(window.end),
  ]);
  const [hung] = callsTo("/drift");

  expect(windows.sort()).toEqual(times.map((time) => [time, time + 1000]));
  expect(found.map(({ detail }) => detail.drift.features.ms.score)).toEqual([150, 150, 150]);
  expect(
    callsTo("/drift").filter(({ headers }) => headers["idempotency-key"] === hung.headers["idempotency-key"]),
  ).toHaveLength(2);
  expect(JSON.parse(hung.body).drifted).toBe("1/1");
  await expect(post("/v1/verification/samples", sample(Date.now()))).rejects.toThrow("No active schedule");
});

test("the cards in the docs register with apply", async () => {
  for (const [file, body] of Object.entries(savedFiles("docs/guides/monitor-a-service.md")))
    server.project.write({ [file]: body.replaceAll("https://desk.example.com", origin) });

  const applied = await server.project.run("apply", "cards/support.yaml", "--server", server.url, {
    env: { PROVISO_TOKEN: server.token },
  });

  expect([applied.code, applied.stdout + applied.stderr]).toEqual([0, expect.stringContaining("support")]);
});

test("an origin that is no longer allowed is refused at registration and at delivery", async () => {
  const agent = await watched("revoked", [hook("/revoked")]);
  expect(server.process.output()).not.toContain("secret-of-");

  await server.restart({ env });
  const { dispatches } = await settled(await say(agent, { ok: false }));

  expect([dispatches, callsTo("/revoked")]).toMatchObject([
    [{ status: "failed", error: { code: "ADDRESS_NOT_ALLOWED" } }],
    [],
  ]);
  await expect(watched("revoked", [hook("/revoked")], "2.0.0")).rejects.toThrow("--allow-origin");
  expect((await bindingOf(agent.bindings[0])).active).toBe(true);
});
