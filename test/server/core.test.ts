import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { readPage } from "../support/manual.ts";
import { test, until } from "../support/project.ts";
import { Server } from "../support/server.ts";

const evidence = "/v1/verification/evidence";
const plan = { files: [{ sha256: "a".repeat(64), size_bytes: 1 }] };

let server: Server;

beforeAll(async () => {
  server = await Server.start({}, { flags: ["--url", "https://proviso.example.com/"] });
});
afterAll(() => server.cleanUp());

function statusWithHost(host: string) {
  const headers = { host, authorization: `Bearer ${server.token}` };

  return new Promise((resolve, reject) => {
    request(`${server.url}/readyz`, { headers }, (reply) => resolve(reply.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

describe.concurrent("a server in a folder with no project", () => {
  test("answers only /healthz without a token, and lets no other origin read it", async () => {
    const headers = { origin: "https://other.example" };
    const paths = ["/healthz", "/readyz", "/metrics", "/openapi.json", "/nowhere"];
    const own = await Promise.all(paths.map((path) => server.request("GET", path, { token: null })));
    const replies = await Promise.all(paths.map((path) => server.request("GET", path, { headers })));
    const preflight = await server.request("OPTIONS", evidence, { token: null, headers });

    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect(own.map(({ status }) => status)).toEqual([200, 401, 401, 401, 401]);
    expect([...replies, preflight].map(({ status }) => status)).toEqual([403, 403, 403, 403, 403, 403]);
    expect([...replies, preflight].some((one) => one.headers.has("access-control-allow-origin"))).toBe(false);
  });

  test("is ready, by the manual's first example", async () => {
    const page = readPage("docs/operate/server.md");
    const script = /```sh\nproviso serve &\n(.*?)```/s.exec(page)[1].replace(/http:\/\/[\d.:]+/, server.url);

    expect((await server.project.exec(["sh", "-c", script])).json).toEqual({ status: "ready" });
  });

  test("tells a wrong path from a wrong method", async () => {
    const wrongMethod = await server.request("GET", evidence);

    expect((await server.request("GET", "/nowhere")).json.code).toBe("ROUTE_NOT_FOUND");
    expect([wrongMethod.status, wrongMethod.headers.get("allow")]).toEqual([405, "POST"]);
  });

  test("takes the token in either header, and only as a bearer", async () => {
    const sent = (value) =>
      server.request("POST", evidence, {
        token: null,
        body: plan,
        headers: { "x-wyrd-access-token": value },
      });

    expect((await sent(`Bearer ${server.token}`)).status).toBe(200);
    expect((await sent(server.token)).json).toEqual({
      type: "https://wyrd.dev/problems/WYRD_AUTH_400_BAD_TOKEN_FORMAT",
      title: "Bad Request",
      status: 400,
      detail: expect.stringContaining("Bearer"),
      code: "WYRD_AUTH_400_BAD_TOKEN_FORMAT",
      details: {},
      remediation: expect.any(String),
    });
  });

  test("answers to its own names and to no other", async () => {
    const hosts = ["localhost:1", "[::1]:1", "Proviso.Example.com", "rebound.example", "localhost.example"];

    expect(await Promise.all(hosts.map(statusWithHost))).toEqual([200, 200, 200, 421, 421]);
  });

  test.for([
    ["is not JSON", "{"],
    ["not valid UTF-8", Buffer.from([0x22, 0xff, 0x22])],
    ["half of a surrogate pair", '{"files": ["\\ud800"]}'],
    ["half of a surrogate pair", '{"\\udc00": 1}'],
    ["too large for a double", '{"files": 1e999}'],
  ])("says of a bad body: %s", async ([cause, body]) => {
    const { json } = await server.request("POST", evidence, { body });

    expect(json).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
  });

  test("reads a body with a BOM or in gzip, and stops inflating at the limit", async () => {
    const headers = { "content-encoding": "gzip" };
    const zipped = (text) => server.request("POST", evidence, { body: gzipSync(text), headers });

    expect((await server.request("POST", evidence, { body: `\ufeff${JSON.stringify(plan)}` })).status).toBe(
      200,
    );
    expect((await zipped(JSON.stringify(plan))).status).toBe(200);
    expect((await zipped(" ".repeat(2 << 20))).status).toBe(413);
  });

  test("counts requests by route, and describes routes with references that resolve", async () => {
    await server.request("POST", evidence, { body: plan });
    const { json, text } = await server.request("GET", "/openapi.json");
    const targets = [...text.matchAll(/"\$ref":"#\/([^"]+)"/g)].map(([, path]) =>
      path.split("/").reduce((at, key) => at?.[key], json),
    );

    expect((await server.request("GET", "/metrics")).text).toMatch(
      /^proviso_http_requests_total\{route="POST \/v1\/verification\/evidence",status="200"\} \d+$/m,
    );
    expect(json.openapi).toBe("3.1.0");
    expect(json.paths[evidence].post.requestBody.content["application/json"].schema.required).toEqual([
      "files",
    ]);
    expect(targets.length).toBeGreaterThan(0);
    expect(targets).not.toContain(undefined);
  });

  test("refuses a second server on its store, and another store's on its port", async ({ scratch }) => {
    const second = await server.project.run("serve", "--json", "--port", "0");
    const other = await scratch().run("serve", "--json", "--port", new URL(server.url).port);

    expect([second.code, second.json.error.code]).toEqual([1, "SERVER_RUNNING"]);
    expect([other.code, other.json.error.code]).toEqual([1, "PORT_UNAVAILABLE"]);
  });
});

describe.concurrent("a token", () => {
  test("is refused as soon as revoking it has answered", async () => {
    const token = await server.makeToken({ name: "ci", tenant: "acme" });
    const ready = async () => (await server.request("GET", "/readyz", { token })).status;
    expect(await ready()).toBe(200);

    await server.project.run("token", "revoke", "ci");
    expect(await ready()).toBe(401);

    expect((await server.project.run("token", "list", "--json")).json.tokens).toContainEqual(
      expect.objectContaining({ name: "ci", tenant: "acme", actor: "worker:ci", status: "revoked" }),
    );
  });

  test("expires", async () => {
    const token = await server.makeToken({ for: "1ms" });

    expect((await server.request("POST", evidence, { token })).json.code).toBe("WYRD_AUTH_401_TOKEN_EXPIRED");
  });

  test("is made only by a person", async () => {
    const env = { PROVISO_ACTOR: "agent:a" };

    expect((await server.project.run("token", "create", "--json", { env })).json.error.code).toBe(
      "ACTOR_NOT_PERMITTED",
    );
  });

  test("is in neither the store nor the log, and no body or query is in the log", async () => {
    await server.request("POST", `${evidence}?key=hush`, { body: { hush: "hush" } });
    await server.request("DELETE", "/hush");
    await until(() => server.process.output().includes("ROUTE_NOT_FOUND"));

    const files = readdirSync(server.project.path(".proviso")).filter((name) => name.includes(".db"));
    const stored = files.map((name) => readFileSync(server.project.path(`.proviso/${name}`), "latin1"));

    expect(stored.join()).toContain("human:tester");
    expect(stored.join() + server.process.output()).not.toContain(server.token);
    expect(server.process.output()).not.toContain("hush");
  });
});

test("on SIGTERM it stops being ready, finishes the request under way, and exits 0", async () => {
  const body = JSON.stringify(plan);
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
  let reply = "";

  socket.on("data", (bytes) => (reply += bytes));
  socket.write(`POST ${evidence} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${server.token}\r\n`);
  socket.write(`content-length: ${body.length}\r\n\r\n`);
  await until(async () => (await server.request("GET", "/metrics")).text.includes("in_flight 2"));

  server.process.child.kill("SIGTERM");
  await until(async () => (await server.request("GET", "/readyz")).status === 503);
  socket.write(body);

  const { code, json, stderr } = await server.process.done;
  await until(() => reply);

  expect(reply).toMatch(/^HTTP\/1.1 200/);
  expect([code, json]).toEqual([0, { url: "https://proviso.example.com", listening: server.url }]);
  expect(
    stderr
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line).msg),
  ).toContain("stopped");
});
