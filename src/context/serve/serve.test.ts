import { request } from "node:http";
import { PassThrough, Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { maxMessageBytes } from "../protocol/messages.ts";
import type { Provider } from "../provider.ts";
import { serveHttp } from "./http.ts";
import { serveStdio } from "./stdio.ts";

const echo: Provider = {
  answer: async (envelope) => (envelope === "throw" ? Promise.reject(new Error("broken")) : envelope),
  close: async () => {},
};

async function overStdio(...chunks: (string | Buffer)[]) {
  const output = new PassThrough();
  await serveStdio(echo, Readable.from(chunks.map((chunk) => Buffer.from(chunk))), output);

  return String(output.read())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

async function overHttp(options = {}) {
  const server = await serveHttp(echo, { port: 0, ...options });
  onTestFinished(server.close);

  return (body: string, headers = {}, method = "POST") =>
    new Promise((resolve, reject) => {
      request(server.url, { method, headers }, (response) => resolve(response.resume().statusCode))
        .on("error", reject)
        .end(body);
    });
}

test("stdio survives garbage, an overlong line and a provider that throws", async () => {
  const replies = await overStdio(
    "garbage\n",
    "x".repeat(maxMessageBytes + 1),
    'x\n"throw"\r\n\n{"a"',
    ":1}",
  );

  expect(replies).toMatchObject([
    { code: "bad_request" },
    { code: "bad_request" },
    { code: "internal" },
    { a: 1 },
  ]);
});

test("stdio answers nothing from shutdown on", async () => {
  expect(await overStdio('{"a":1}\n{"type":"shutdown"}\n{"a":2}\n')).toEqual([{ a: 1 }]);
});

test("HTTP refuses bad requests, and goes on after one host's shutdown", async () => {
  const post = await overHttp();

  expect(await post("garbage")).toBe(400);
  expect(await post("", {}, "GET")).toBe(405);
  expect(await post("x".repeat(maxMessageBytes + 1))).toBe(413);
  expect(await post('{"type":"shutdown"}')).toBe(204);
  expect(await post("{}")).toBe(200);
});

test("HTTP refuses web pages, and hosts without the token", async () => {
  const post = await overHttp({ token: "secret" });
  const authorization = "Bearer secret";

  expect(await post("{}")).toBe(401);
  expect(await post("{}", { authorization: "Bearer other" })).toBe(401);
  expect(await post("{}", { authorization, host: "localhost.example.invalid" })).toBe(403);
  expect(await post("{}", { authorization, origin: "http://example.invalid" })).toBe(403);
  expect(await post("{}", { authorization })).toBe(200);
});
