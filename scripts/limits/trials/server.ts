import { hash } from "node:crypto";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { answerTo, type Served, served } from "../served.ts";
import type { Answer } from "../site.ts";
import { KiB, MiB, type Trial, times } from "../trial.ts";
import { asserting, card, plain } from "./cards.ts";

const evidence = "/v1/verification/evidence";
const noFiles = '{"files":[]}';

function announce(server: Served, sizes: readonly number[]): Promise<Answer> {
  const files = sizes.map((size_bytes, at) => ({ sha256: hash("sha256", String(at)), size_bytes }));

  return server.post(evidence, { files });
}

/** The first refusal among requests whose bodies never end, or else the answer to one more. */
async function holding(server: Served, count: number, length: number): Promise<Answer> {
  const held = times(count, () => server.begin("POST", evidence, { "content-length": length }));
  const refused = held.map((request) => answerTo(request).catch(() => new Promise<never>(() => {})));

  for (const request of held) request.write(" ");
  const answer = await Promise.race([...refused, sleep(3000).then(() => server.ask("GET", "/healthz"))]);
  for (const request of held) request.destroy();

  return answer;
}

export const serverTrials: readonly Trial[] = [
  {
    limit: "A JSON body, once gzip is inflated",
    usual: 10 * KiB,
    refusal: /^413 .*TOO_LARGE/s,
    bring: served((size, server) =>
      server.ask("POST", evidence, gzipSync(noFiles.padEnd(size)), { "content-encoding": "gzip" }),
    ),
  },
  {
    limit: "The body of a trace export",
    usual: 100 * KiB,
    refusal: /^413 .*TOO_LARGE/s,
    bring: served((size, server) => server.ask("POST", "/v1/traces", '{"resourceSpans":[]}'.padEnd(size))),
  },
  {
    limit: "Headers",
    usual: KiB,
    refusal: /^431 .*HEADERS_TOO_LARGE/s,
    bring: served((size, server) => server.ask("GET", "/session", undefined, { cookie: "a".repeat(size) })),
  },
  {
    limit: "Time for the headers",
    usual: 100,
    refusal: /408 .*REQUEST_TIMED_OUT/s,
    waits: true,
    bring: served(async (size, server) => {
      const socket = await server.connect();
      const start = performance.now();

      socket.write(`GET /healthz HTTP/1.1\r\nHost: ${server.url.host}\r\nConnection: close\r\n`);
      const rest = setTimeout(() => socket.write("\r\n"), size * 1.5);
      const said = await text(socket).finally(() => clearTimeout(rest));

      return { accepted: said.startsWith("HTTP/1.1 200"), text: said, ms: performance.now() - start };
    }),
  },
  {
    limit: "Time for each further 64 KiB of a body",
    usual: 100,
    refusal: /^408 .*REQUEST_TIMED_OUT/s,
    waits: true,
    bring: served((size, server) => {
      const request = server.begin("POST", evidence);

      request.write(noFiles);
      const rest = setTimeout(() => request.end(), size * 1.5);

      return answerTo(request).finally(() => clearTimeout(rest));
    }),
  },
  {
    limit: "A token's requests in flight",
    usual: 20,
    refusal: /^429 .*RATE_LIMITED.*requests in flight|^429 .*requests in flight.*RATE_LIMITED/s,
    bring: served((size, server) => holding(server, size, 2)),
  },
  {
    limit: "Their JSON together",
    usual: 2 * MiB,
    refusal: /^429 .*hold over/s,
    bring: served((size, server) => holding(server, Math.ceil(size / MiB), MiB)),
  },
  {
    limit: "An address's requests with no usable token, in a burst",
    usual: 5,
    refusal: /^429 .*RATE_LIMITED/s,
    bring: served(async (size, server) => {
      // The allowance grows back while they are answered, so more are needed.
      const answers = await Promise.all(
        times(size * 3, () => server.ask("GET", "/session", undefined, { authorization: "" })),
      );

      return answers.find((answer) => answer.text.startsWith("429")) ?? server.ask("GET", "/session");
    }),
  },
  {
    limit: "Connections",
    usual: 50,
    refusal: /^503 .*SERVER_BUSY/s,
    bring: served(async (size, server) => {
      const others = [];
      while (others.length < size - 1) others.push(await server.connect());

      const answer = await server.ask("GET", "/session");
      for (const socket of others) socket.destroy();

      return answer;
    }),
  },
  {
    limit: "An uploaded file, or a trace",
    usual: MiB,
    refusal: /^413 .*TOO_LARGE/s,
    bring: served((size, server) => {
      const bytes = Buffer.alloc(size);

      return server.ask("PUT", `${evidence}/${hash("sha256", bytes)}?size_bytes=${size}`, bytes);
    }),
  },
  {
    limit: "The files of one request",
    usual: 2 * MiB,
    refusal: /^413 .*in all/s,
    bring: served((size, server) =>
      announce(
        server,
        times(8, () => Math.ceil(size / 8)),
      ),
    ),
  },
  {
    limit: "Files announced at once",
    usual: 5,
    refusal: /^400 .*files/s,
    bring: served((size, server) =>
      announce(
        server,
        times(size, () => 1),
      ),
    ),
  },
  {
    limit: "An execution's result",
    usual: 100 * KiB,
    refusal: /^413 .*result would be over/s,
    bring: served(async (size, server) => {
      const requirements = times(64, (at) => asserting("inputs.a", {}, `r${at}`));
      const body = {
        verifier_card_uid: await server.register(card({ ...plain, requirements })),
        card_uid: await server.register(card({}, "Model")),
        inputs: { a: { kind: "json", value: "a".repeat(size / 64) } },
      };

      return server.post("/v1/verification/execute", body);
    }),
  },
  {
    limit: "Lifetime of a token",
    usual: 90 * 86_400_000,
    refusal: /USAGE.*duration/s,
    bring: (size, site) =>
      site.write({ "proviso.yaml": "" }).proviso("token", "create", "--for", `${Math.ceil(size / 1000)}s`),
  },
];
