import { describe, expect, test } from "vitest";
import { buildRequest } from "./request.ts";
import { computeRetryTime, findDeliveryFailure } from "./retry.ts";

const origin = "https://hooks.example.com";
const reply = (status, body = "") => ({ origin, status, body, retryAfter: undefined });

describe("retries", () => {
  const miss = (retryAfter?) => ({ code: "DELIVERY_FAILED", message: "", transient: true, retryAfter });

  test("only 408, 429 and 5xx are tried again", () => {
    const statuses = [200, 204, 302, 400, 404, 408, 409, 429, 500, 503];

    expect(statuses.filter((status) => !findDeliveryFailure(reply(status), "2xx"))).toEqual([200, 204]);
    expect(statuses.filter((status) => !findDeliveryFailure(reply(status), [409]))).toEqual([409]);
    expect(statuses.filter((status) => findDeliveryFailure(reply(status), "2xx")?.transient)).toEqual([
      408, 429, 500, 503,
    ]);
  });

  test("Slack's 200 counts only if it says ok", () => {
    const of = (body) => findDeliveryFailure(reply(200, body), "slack");

    expect(of('{"ok":true}')).toBeUndefined();
    expect(of('{"ok":false,"error":"ratelimited"}')).toMatchObject({ transient: true });
    expect(of('{"ok":false,"error":"not_in_channel"}')).toMatchObject({
      transient: false,
      message: expect.stringContaining("not_in_channel"),
    });
    expect(of("<html>")).toMatchObject({ transient: false });
  });

  test("there are three attempts, 30 s and then 60 s apart", () => {
    expect([1, 2, 3].map((attempts) => computeRetryTime(miss(), attempts, 0, 1000))).toEqual([
      31_000,
      61_000,
      undefined,
    ]);
    expect(computeRetryTime({ ...miss(), transient: false }, 1, 0, 1000)).toBeUndefined();
  });

  test("Retry-After sets the pause, within five minutes of the first attempt", () => {
    const asked = ["2", "299", "300", new Date(90_000).toUTCString(), "soon", "-1"];

    expect(asked.map((text) => computeRetryTime(miss(text), 1, 0, 1000))).toEqual([
      3000,
      300_000,
      undefined,
      90_000,
      31_000,
      31_000,
    ]);
  });
});

describe("requests", () => {
  const summary = 'a"&b=/../\r\nx: <!channel> é {{verdict}} $&';
  const facts = { summary, verdict: "failed", dispatch_id: "d1" };
  const env = { PROVISO_CONNECTION_MY_KEY: "me:pw", PROVISO_CONNECTION_MY_KEY_ORIGIN: `${origin}/` };
  const settings = {
    allowedOrigins: [origin, "https://other.example.com"],
    notifyUrl: "https://own.example.com/x",
  };
  const policy = { tenant: "acme", settings, env };

  const of = (spec, more = {}) =>
    buildRequest({ kind: "operator", operator: { spec }, facts }, { ...policy, ...more });
  const http = {
    kind: "http",
    method: "post",
    url: `${origin}/in`,
    auth: { scheme: "basic", connection: "my-key" },
  };

  test("a fact stays text in a URL, a header, JSON and Slack", () => {
    const sent = of({
      ...http,
      url: `${origin}/a/{{summary}}?s={{ summary }}`,
      headers: { "X-Why": "{{summary}}" },
      body: { a: ["{{summary}}", 1] },
    });
    const url = new URL(sent.url);
    const slack = of({
      kind: "notify",
      channel: { kind: "slack", connection: "my-key", channel_id: "C1", text: "<@U1> {{summary}}" },
    });

    expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "a", summary]);
    expect([...url.searchParams]).toEqual([["s", summary]]);
    expect(sent.headers["x-why"]).toBe('a"&b=/../%0D%0Ax: <!channel> %C3%A9 {{verdict}} $&');
    expect(JSON.parse(sent.body)).toEqual({ a: [summary, 1] });
    expect(JSON.parse(slack.body).text).toMatch(/^<@U1> a"&amp;b[^<]*&lt;!channel&gt;/);
  });

  test("each scheme of auth puts the secret in its header", () => {
    expect(of(http).headers).toEqual({ authorization: `Basic ${btoa("me:pw")}` });
    expect(of({ ...http, auth: { scheme: "header", name: "X-Key", connection: "my-key" } }).headers).toEqual({
      "x-key": "me:pw",
    });
  });

  test("a secret goes only to its own origin, and for its own tenant", () => {
    const tiedTo = (tenant) => ({ env: { ...env, PROVISO_CONNECTION_MY_KEY_TENANT: tenant } });

    expect(() => of({ ...http, url: "https://other.example.com/" })).toThrow("may not be sent to");
    expect(() => of(http, { env: { PROVISO_CONNECTION_MY_KEY: "k" } })).toThrow("holds no connection");
    expect(() => of(http, tiedTo("rival"))).toThrow("holds no connection");
    expect(() => of(http, tiedTo(""))).toThrow("holds no connection");
    expect(of(http, tiedTo("acme")).url).toBe(`${origin}/in`);
  });

  test("the notify URL is allowed to the server's own webhooks, and to no card", () => {
    const webhook = (url) => buildRequest({ kind: "webhook", url, body: {} }, policy);

    expect(webhook(settings.notifyUrl).method).toBe("POST");
    expect(() => webhook("https://old.example.com/x")).toThrow("may not call");
    expect(() => of({ kind: "http", method: "post", url: settings.notifyUrl })).toThrow("may not call");
  });
});
