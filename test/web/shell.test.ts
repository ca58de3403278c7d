import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { invite } from "../../src/service/sign-in.ts";
import { axe, screenshots, test, useBrowser } from "../support/browser.ts";
import { Scratch, until } from "../support/project.ts";

const project = new Scratch();
writeFileSync(join(project.root, "bin/xdg-open"), `#!/bin/sh\necho "$1" > ${project.path("opened")}\n`, {
  mode: 0o755,
});

const web = useBrowser(project, { flags: ["--open"] });

/** Not by `fetch`, which keeps `Host` to itself. */
async function ask(method, path, headers = {}) {
  const sent = request(web.server.url, {
    method,
    path,
    headers: { authorization: `Bearer ${web.token}`, ...headers },
  });
  const [response] = await once(sent.end(), "response");

  return response.resume().statusCode;
}

test("the link signs its maker in once, is no token, and leaves the address", async () => {
  const link = await until(() => project.lines("opened")[0]);
  const { hash } = new URL(link);
  expect(web.server.process.output()).toContain(link);
  expect(await ask("GET", "/v1/runs", { authorization: `Bearer ${hash.split("=")[1]}` })).toBe(401);
  expect(await ask("POST", "/sign-in")).toBe(401);

  const page = await web.open(hash.slice(1), { token: null });
  await page.getByRole("banner").getByText("tester").waitFor();
  expect(page.url()).toBe(`${web.server.url}/#/`);

  const made = async () =>
    (await project.run("token", "list", "--json")).json.tokens.find(({ name }) => name === "tester");
  const { actor, created_at, expires_at } = await made();
  expect([actor, Date.parse(expires_at) - Date.parse(created_at)]).toEqual(["human:tester", 12 * 3_600_000]);

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Token").waitFor();
  expect((await made()).status).toBe("revoked");

  web.allow(/401/);
  await page.goto(link);
  await page.getByText("This link was used already").waitFor();
});

test("a link expires after five minutes, and an agent gets none", async () => {
  const { code, redeem } = invite({ actor: "human:tester" });
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 5 * 60_000);
  await expect(redeem(code).finally(() => clock.mockRestore())).rejects.toMatchObject({
    code: "TOKEN_INVALID",
  });

  const { stderr } = await project.run("serve", "--open", "--port", "0", {
    env: { PROVISO_ACTOR: "agent:a" },
  });
  expect(stderr).toContain("agent:a may not sign in");
});

test("a pasted token signs in at the page that was asked for, and outlives signing out", async () => {
  const page = await web.open("/nowhere", { token: null });
  const enter = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };

  web.allow(/401/);
  await enter("proviso_wrong");
  await page.getByText("does not know the token").waitFor();
  expect(await axe(page)).toEqual([]);
  await screenshots(page, "sign-in");

  await enter(` ${web.token} `);
  await page.getByRole("heading", { name: "Not found" }).waitFor();
  await page.getByRole("button", { name: "Skip to content" }).press("Enter");
  expect(await page.evaluate("document.activeElement.tagName")).toBe("MAIN");

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Token").waitFor();
  expect(await ask("GET", "/session")).toBe(200);
});

test("a page that fails to load leaves the navigation working", async () => {
  const page = await web.open();
  await page.getByText("Nothing waits for you").waitFor();

  web.allow(/Failed to/);
  await page.route("**/assets/*.js", (route) => route.abort());
  await page.getByRole("link", { name: "Runs" }).click();
  await page.getByText("This page could not be shown").waitFor();

  await page.getByRole("link", { name: "Inbox" }).click();
  expect(await page.getByRole("heading").textContent()).toBe("Inbox");
});

test("only the page's own files are served without a token, under a strict policy", async () => {
  const get = (path) => web.server.request("GET", path, { token: null });
  const { text, headers } = await get("/");
  const script = await get(/<script[^>]* src="([^"]+)"/.exec(text)[1]);

  expect(headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  );
  expect(Object.fromEntries(headers)).toMatchObject({
    "cache-control": "no-cache",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
  });
  expect(script.headers.get("cache-control")).toContain("immutable");

  for (const path of ["/cli.js", "/assets/..%2f..%2fcli.js", "/assets/"])
    expect((await get(path)).status).toBe(401);
});

test.for([
  ["GET", "/"],
  ["GET", "/v1/inbox"],
  ["POST", "/v1/runs"],
  ["POST", "/sign-in"],
])("%s %s refuses another site's request, and a name that is not the server's", async ([method, path]) => {
  for (const origin of ["https://other.example", "http://127.0.0.1:1", "null"])
    expect(await ask(method, path, { origin })).toBe(403);
  for (const site of ["cross-site", "same-site"])
    expect(await ask(method, path, { "sec-fetch-site": site })).toBe(403);

  expect(await ask(method, path, { host: "other.example", origin: "http://other.example" })).toBe(421);
});

test("the health probe answers to any name, but to no other site", async () => {
  expect(await ask("GET", "/healthz", { host: "other.example" })).toBe(200);
  expect(await ask("GET", "/healthz", { "sec-fetch-site": "cross-site" })).toBe(403);
});

test("another site can link to the page, but cannot frame it or link to a route", async () => {
  const { url } = web.server;
  const html = `<iframe src="${url}/"></iframe><a href="${url}/#/runs">runs</a>`;
  const site = createServer((_, response) => response.setHeader("content-type", "text/html").end(html));
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => site.close().closeAllConnections());

  const elsewhere = `http://127.0.0.1:${site.address().port}`;
  const page = await web.open();
  web.allow(new RegExp(`${elsewhere}|403`));

  const [framed] = await Promise.all([page.waitForResponse(`${url}/`), page.goto(elsewhere)]);
  expect(framed.status()).toBe(403);
  expect((await web.server.request("GET", "/")).headers.get("content-security-policy")).toContain(
    "frame-ancestors 'none'",
  );

  await page.getByRole("link").click();
  await page.getByText("No runs yet").waitFor();
  expect(
    await ask("GET", "/v1/inbox", { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" }),
  ).toBe(403);
});
