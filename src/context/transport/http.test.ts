import type { ServerResponse } from "node:http";
import { expect, test } from "vitest";
import { answer } from "../../../test/support/providers/answers.mjs";
import { hostOf, loopbackServer, receiptsFor } from "../../../test/support/providers/hosts.ts";
import { findUrlRefusal } from "./http.ts";

async function served(onQuery?: (response: ServerResponse) => void, timeout?: string) {
  const seen: string[] = [];
  const url = await loopbackServer((body, response, { headers }) => {
    const envelope = JSON.parse(body);
    seen.push(`${envelope.type} ${headers.authorization}`);

    if (envelope.type === "shutdown") response.writeHead(204).end();
    else if (envelope.type === "query" && onQuery) onQuery(response);
    else response.end(JSON.stringify(answer(envelope)));
  });
  const document = { url: `${url}?key=url-secret`, token_env: "TOKEN", timeout };

  return { seen, ...hostOf({ a: { document } }, { TOKEN: "tok-1" }) };
}

test("a provider over HTTP needs consent even on loopback, and gets the bearer token", async () => {
  const { host, request, receipts, seen } = await served();

  expect((await host.retrieve(request)).notices[0]).toContain("no consent for egress");
  receipts.push(...(await receiptsFor(host, "a")));
  const { frames } = await host.retrieve(request);
  expect(await host.verify(frames)).toEqual([{ valid: true }, { valid: true }]);
  await host.close();

  expect(seen).toEqual(["handshake", "query", "verify", "shutdown"].map((type) => `${type} Bearer tok-1`));
});

test.each<[string, (response: ServerResponse) => void, string?]>([
  ["HTTP 500", (response) => response.writeHead(500).end("tok-1")],
  ["redirects are not followed", (response) => response.writeHead(307, { location: "/other" }).end()],
  ["not JSON: bad *** and ***", (response) => response.end("bad tok-1 and url-secret")],
  ["empty HTTP 204", (response) => response.writeHead(204).end()],
  ["more than 16 MiB", (response) => response.write(Buffer.alloc(17 * 1024 * 1024))],
  ["ECONNRESET", (response) => response.destroy()],
  ["did not answer", (response) => response.write("{"), "2s"],
])("a bad reply gives a notice with %j and no credential", async (words, onQuery, timeout = "30s") => {
  const { host, request, receipts, seen } = await served(onQuery, timeout);
  receipts.push(...(await receiptsFor(host, "a")));

  const { notices } = await host.retrieve(request);

  expect(notices).toEqual([expect.stringContaining(words)]);
  expect(notices[0]).not.toMatch(/tok-1|url-secret/);
  expect(seen).toHaveLength(2);
});

test("plain HTTP is allowed on loopback alone", () => {
  const allowed = ["http://localhost:1", "http://127.0.0.2", "http://[::1]", "https://docs.invalid"];
  const refused = ["http://docs.invalid", "http://127.0.0.1.invalid", "http://localhost@docs.invalid"];

  expect(allowed.filter(findUrlRefusal)).toEqual([]);
  expect(refused.filter(findUrlRefusal)).toEqual(refused);
});
