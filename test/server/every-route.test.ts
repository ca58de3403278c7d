import { connect, type Socket } from "node:net";
import { PassThrough } from "node:stream";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openWorkspace } from "../../src/project/workspace.ts";
import { Metrics } from "../../src/server/metrics.ts";
import { problemSchema } from "../../src/server/problem.ts";
import { loadRoutes } from "../../src/server/routes/index.ts";
import { withServerRoutes } from "../../src/server/routes/server.ts";
import { serve } from "../../src/server/serve.ts";
import { scopes } from "../../src/service/service.ts";
import { createToken } from "../../src/service/tokens.ts";
import { Scratch, until } from "../support/project.ts";

const table = withServerRoutes(await loadRoutes(), new Metrics());
const evidence = table.find(({ path }) => path === "/v1/verification/evidence");

/** Their formats say that readers ignore unknown members. */
const lenient = ["/v1/traces"];

const never = { perSecond: 0.001 };
const cleanUps: (() => Promise<void>)[] = [];

/** In this process, so that limits can be small enough to reach. */
async function start(limits) {
  const project = new Scratch();
  const ws = { ...openWorkspace({ dir: project.dir }), actor: "human:tester" as const };
  const { url, stop } = await serve(ws, {
    host: "127.0.0.1",
    port: 0,
    logTo: new PassThrough().resume(),
    limits,
  });
  const sockets: Socket[] = [];
  const tokenWith = async (granted = scopes) => (await createToken(ws, { scopes: granted })).token;

  cleanUps.push(async () => {
    for (const socket of sockets) socket.destroy();
    expect(await stop()).toBe(true);
    await ws.close();
    await project.cleanUp();
  });

  /** Writes raw text, and gives the reply as soon as it is whole. */
  function write(text: string): Promise<{ status: number; head: string; body: string }> {
    const socket = connect(Number(new URL(url).port), "127.0.0.1");
    let received = "";

    sockets.push(socket);
    socket.on("error", () => {}).write(text);

    return new Promise((resolve) => {
      socket.setEncoding("latin1").on("data", (chunk) => {
        received += chunk;
        const [head, body = ""] = received.split("\r\n\r\n");
        if (body.length < Number(/content-length: (\d+)/i.exec(head)?.[1])) return;

        resolve({ status: Number(head.split(" ")[1]), head, body });
        socket.destroy();
      });
    });
  }

  function send(route, token, body = "", framing = `content-length: ${body.length}`) {
    const path = route.path
      .replace(/\{(sha256|digest)\}/, "a".repeat(64))
      .replace(/\{\w+\}/g, "01890a5d-ac96-774b-bcce-b302099a8057");
    const headers = ["host: localhost", framing, ...(token ? [`authorization: Bearer ${token}`] : [])];

    return write(`${route.method} ${path} HTTP/1.1\r\n${headers.join("\r\n")}\r\n\r\n${body}`);
  }

  return { write, send, tokenWith, sockets, stop, token: await tokenWith() };
}

/** Checks the whole problem, and gives it. Without `wyrd`, our code is expected on every route. */
async function refused(route, reply, status: number, code: string, wyrd = code) {
  const { head, body, status: got } = await reply;
  const problem = problemSchema.strict().parse(JSON.parse(body));

  expect([got, problem.status, problem.code]).toEqual([status, status, route.codes === "wyrd" ? wyrd : code]);
  expect(head).toContain("application/problem+json");
  expect(body).not.toMatch(/proviso-test-|\.ts:\d/);
  return problem;
}

const malformed = (route, reply) =>
  refused(route, reply, 400, "REQUEST_INVALID", "WYRD_VERIFICATION_400_INPUT_INVALID");
const oversize = (route, reply) =>
  refused(route, reply, 413, "REQUEST_TOO_LARGE", "WYRD_VERIFICATION_413_INPUT_TOO_LARGE");

let [plain, hasty, flooded, crowded] = [];
const tokens = {};

beforeAll(async () => {
  plain = await start({ inFlight: 8 });
  hasty = await start({ paceMs: 100 });
  flooded = await start({ rate: { ...never, burst: 1 }, unauthenticatedRate: { ...never, burst: 1 } });

  for (const scope of scopes)
    tokens[scope] = await plain.tokenWith(scopes.filter((other) => other !== scope));

  await flooded.send(evidence, flooded.token);
  await flooded.send(evidence, "wrong");

  // Bodies that never come keep this token's requests in flight.
  crowded = await start({ inFlight: 2, paceMs: 600_000 });
  for (const _ of [1, 2]) void crowded.send(evidence, crowded.token, "", "content-length: 2");
  await until(async () => (await crowded.send(table.at(-1), crowded.token, "")).status === 429);
});

afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

describe.each(table.map((route) => [`${route.method} ${route.path}`, route]))("%s", (_name, route) => {
  const largest = route.maxBodyBytes ?? 1 << 20;

  test("refuses no token, and a bad one", async () => {
    await refused(route, plain.send(route), 401, "TOKEN_MISSING", "WYRD_AUTH_401_UNAUTHENTICATED");
    await refused(route, plain.send(route, "wrong"), 401, "TOKEN_INVALID", "WYRD_AUTH_401_INVALID_TOKEN");
  });

  test("refuses a flood: too many a second, too many at once, or too many bad tokens", async () => {
    await refused(route, flooded.send(route, flooded.token), 429, "RATE_LIMITED");
    await refused(route, flooded.send(route, "wrong"), 429, "RATE_LIMITED");
    await refused(route, crowded.send(route, crowded.token), 429, "RATE_LIMITED");
  });

  test("refuses a body that says it is too large, without waiting for it", async () => {
    await oversize(route, plain.send(route, plain.token, "", `content-length: ${largest + 1}`));
  });

  if (route.path.startsWith("/v1/")) {
    test("refuses a token with every scope but its own", async () => {
      const reply = plain.send(route, tokens[route.scope]);

      await refused(route, reply, 403, "SCOPE_MISSING", "WYRD_PERMISSION_403_DENIED_RBAC");
    });
  }

  if (route.upload) {
    test("refuses an upload that stalls", async () => {
      const sized = { ...route, path: `${route.path}?size_bytes=2` };

      await refused(
        route,
        hasty.send(sized, hasty.token, "a", "content-length: 2"),
        408,
        "REQUEST_TIMED_OUT",
      );
    });
  }

  if (route.query) {
    test("refuses an unknown parameter by its name", async () => {
      const reply = plain.send({ ...route, path: `${route.path}?surprise=1` }, plain.token);

      expect(JSON.stringify(await malformed(route, reply))).toContain("surprise");
    });
  }

  if (!route.body) return;

  test("refuses a body that grows too large, or stalls", async () => {
    const chunk = `${(largest + 1).toString(16)}\r\n${" ".repeat(largest + 1)}\r\n`;

    await oversize(route, plain.send(route, plain.token, chunk, "transfer-encoding: chunked"));
    await refused(route, hasty.send(route, hasty.token, "{", "content-length: 2"), 408, "REQUEST_TIMED_OUT");
  });

  test("refuses deep nesting", async () => {
    const body = `{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;

    expect((await malformed(route, plain.send(route, plain.token, body))).detail).toContain("512 levels");
  });

  if (lenient.includes(route.path)) return;

  test("refuses an unknown member by its name", async () => {
    const { status, body } = await plain.send(route, plain.token, '{"surprise":1}');

    expect([status, body]).toEqual([400, expect.stringContaining("surprise")]);
  });
});

test("a flood of bad tokens locks out no good one", async () => {
  expect((await flooded.send(table.at(-1), await flooded.tokenWith())).status).toBe(200);
});

test("a token's bodies in flight are bounded together", async () => {
  const { send, token } = await start({ inFlightBytes: 10 });

  await refused(evidence, send(evidence, token, " ".repeat(11)), 429, "RATE_LIMITED");
});

test("headers that are slow, absent, too large or no HTTP are refused", async () => {
  const { write } = await start({ headersMs: 200 });

  await refused({}, write("GET /healthz HTTP/1.1\r\n"), 408, "REQUEST_TIMED_OUT");
  await refused({}, write(""), 408, "REQUEST_TIMED_OUT");
  await refused(
    {},
    plain.write(`GET /healthz HTTP/1.1\r\nx: ${"x".repeat(20_000)}\r\n\r\n`),
    431,
    "HEADERS_TOO_LARGE",
  );
  await malformed({}, plain.write("hello\r\n\r\n"));
});

test("a connection past the cap is turned away, until another closes", async () => {
  const { write, sockets } = await start({ connections: 1 });

  void write("");
  await until(() => !sockets[0].connecting);
  await refused({}, write(""), 503, "SERVER_BUSY");

  sockets[0].destroy();
  await until(async () => (await write("GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n")).status === 200);
});

test("shutting down gives up on a request that outlasts its limit", async () => {
  const { send, token, stop } = await start({ shutdownMs: 50, inFlight: 1, paceMs: 600_000 });

  void send(evidence, token, "", "content-length: 2");
  await until(async () => (await send(table.at(-1), token)).status === 429);

  expect(await stop()).toBe(false);
});
