import fc from "fast-check";
import { expect, test } from "vitest";
import { exceeds, sum } from "../budgets/money.ts";
import { Meter } from "./meter.ts";

const endpoint = {
  protocol: "anthropic",
  baseUrl: "http://127.0.0.1/v1",
  apiKey: undefined,
  model: "m",
  agent: "it",
};
const agents = { it: { use: "anthropic", price: { input: "3", output: "15", cache_write: "3.75" } } };
const dollars = (amount, tokens = undefined) => ({ amount, currency: "USD", tokens });
const request = (text, more = {}) => ({
  endpoint,
  messages: [{ role: "user", text }],
  signal: new AbortController().signal,
  ...more,
});
const replied = (usage) => ({ kind: "replied", text: "", toolCalls: [], finish: "stop", usage });
const small = { input: 10, output: 10, cacheRead: 0, cacheWrite: 0 };

test("calls side by side never pass the allowance, even if each uses all that it may", async () => {
  const call = fc.record({
    text: fc.string({ unit: "binary", maxLength: 900, size: "max" }),
    silent: fc.boolean(),
  });

  await fc.assert(
    fc.asyncProperty(fc.array(call), fc.nat(400_000), fc.nat(40_000), async (calls, millionths, tokens) => {
      const used = [];
      const amount = (millionths / 1e6).toFixed(6);
      const meter = new Meter(
        agents,
        dollars(amount, tokens),
        async ({ messages, maxOutputTokens, silent }) => {
          const input = Buffer.byteLength(messages[0].text) + 200;
          const usage = { input, output: maxOutputTokens, cacheRead: 0, cacheWrite: input };
          used.push(usage);
          await new Promise(setImmediate);

          return replied(silent ? undefined : usage);
        },
      );
      await Promise.all(calls.map(({ text, silent }) => meter.callModel(request(text, { silent }))));

      expect(exceeds(sum(used.map(({ input, output }) => `${input * 375 + output * 1500}e-8`)), amount)).toBe(
        false,
      );
      expect(used.reduce((total, { input, output }) => total + input + output, 0)).toBeLessThanOrEqual(
        tokens,
      );
    }),
    { seed: 5, numRuns: 200 },
  );
});

test("a call waits for one in flight to give back its share, and is not refused", async () => {
  const meter = new Meter(agents, dollars("0.01"), async () => replied(small));
  await Promise.all([1, 2, 3].map(() => meter.callModel(request("a"))));

  expect(meter.usage).toMatchObject({ basis: "exact", cost: "0.00054", input_tokens: 30 });
});

test.for([
  [{}, 8192],
  [{ maxOutputTokens: 50 }, 50],
  [{ endpoint: { ...endpoint, model: "gpt-4o" } }, 16_384],
])("a large allowance leaves the limit of %j at %i", async ([more, limit]) => {
  const limits = [];
  const meter = new Meter(agents, dollars("100"), async ({ maxOutputTokens }) => {
    limits.push(maxOutputTokens);
    return replied(small);
  });
  await meter.callModel(request("a", more));

  expect(limits).toEqual([limit]);
});

test.for(["image/png", "application/pdf"])("a small %s counts for more than its bytes", async (mediaType) => {
  const meter = new Meter(agents, dollars("100", 5000), async () => replied(small));
  const messages = [{ role: "user", text: "a", files: [{ mediaType, bytes: new Uint8Array(10) }] }];

  expect(await meter.callModel(request("", { messages }))).toMatchObject({ kind: "failed", unserved: true });
});

test("a price in dollars neither caps a budget in euros nor passes for euros", async () => {
  const meter = new Meter({}, { amount: "0", currency: "EUR", tokens: undefined }, async () =>
    replied(small),
  );
  await meter.callModel(request("a", { endpoint: { ...endpoint, model: "gpt-4o" } }));

  expect(meter.usage).toMatchObject({ basis: "estimated", cost: "0.000125", currency: "USD" });
});
