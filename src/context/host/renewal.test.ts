import { expect, test } from "vitest";
import { hostOf, namesOf, processProvider } from "../../../test/support/providers/hosts.ts";

const docs = { one: "first", two: "second", three: "third" };

async function holding(budget = {}) {
  const [a, b] = [processProvider({ docs }), processProvider({ docs: {} })];
  const { host, request } = hostOf({ a, b });
  const asked = { ...request, maxFrames: 2, ...budget };
  const { frames } = await host.retrieve(asked);

  return { a, b, host, frames, renew: (held = frames) => host.retrieve(asked, held) };
}

test.each([
  ["reorder-verdicts", ["Stale", "valid"]],
  ["duplicate-verdicts", ["Stale", "valid"]],
  ["omit-verdict", ["Unknown", "valid"]],
  ["error:internal", ["VerifyFailed", "VerifyFailed"]],
  ["garbage", ["VerifyFailed", "VerifyFailed"]],
])("with %s, the answers are %j", async (mode, expected) => {
  const { a, host, frames } = await holding();
  a.set({ docs: { ...docs, one: "edited" }, modes: [mode] });

  expect((await host.verify(frames)).map((one) => (one.valid ? "valid" : one.reason))).toEqual(expected);
});

test("a reply that came twice does not vouch for a later request", async () => {
  const { a, host, frames } = await holding();
  a.set({ docs, modes: ["twice"] });
  await host.verify(frames);
  a.set({ docs: { ...docs, one: "edited" } });

  expect((await host.verify(frames))[0]).toEqual({ valid: false, reason: "Stale" });
});

test("frames that cannot be verified are dropped without asking", async () => {
  const [a, b] = [processProvider({ modes: ["no-verify"] }), processProvider()];
  const { host } = hostOf({ a, b });
  const frame = { frame_id: "x", kind: "doc", cite: "x", content: "", token_cost: 0 };

  const answers = await host.verify(
    ["constructor", "a", "b"].map((provider_id) => ({ ...frame, provider_id })),
  );

  expect(answers).toMatchObject([
    { reason: "UnknownProvider" },
    { reason: "VerifyUnsupported" },
    { reason: "NoDigest" },
  ]);
  expect([a.types(), b.types()]).toEqual([["handshake"], ["handshake"]]);
});

test("valid frames stay, and a frame that is gone is not asked for", async () => {
  const { a, frames, renew } = await holding();
  a.set({ docs: { better: "new", two: docs.two } });

  expect((await renew()).frames).toEqual([frames[1]]);
  expect(a.types()).toEqual(["handshake", "query", "verify"]);
});

test("an edit that demotes a frame keeps its place, so undoing it leads back", async () => {
  const { a, b, frames, renew } = await holding();

  a.set({ docs: { two: docs.two, three: docs.three, one: "edited" } });
  const edited = await renew();
  a.set({ docs });

  expect(edited.frames.map(({ content }) => content)).toEqual(["edited", "second"]);
  expect((await renew(edited.frames)).frames).toEqual(frames);
  expect(b.types()).toEqual(["handshake", "query"]);
});

test("a successor that does not fit gives way to the best frame that does, and to no more", async () => {
  const { a, renew } = await holding({ maxTokens: 8, maxFrames: 5 });
  a.set({ docs: { one: "x".repeat(28), two: docs.two, c: "c", d: "d" } });

  const { frames, notices } = await renew();

  expect(namesOf(frames)).toEqual(["a/c", "a/two"]);
  expect(notices).toEqual(["provider a served one.md, which no longer fits the budget"]);
});

test("frames lapse while their provider fails, and return as they were", async () => {
  const { a, frames, renew } = await holding();

  a.set({ docs, modes: ["error:internal"] });
  const down = await renew();
  a.set({ docs });

  expect(namesOf(down.frames)).toEqual(["a/one lapsed", "a/two lapsed"]);
  expect(down).toMatchObject({ text: "", usage: { budget_consumed: 0 } });
  expect((await renew(down.frames)).frames).toStrictEqual(frames);
});

test("a frame whose successor is dishonest lapses", async () => {
  const { a, renew } = await holding();
  a.set({ docs: { ...docs, one: "edited" }, modes: ["budget-honesty"] });

  expect(namesOf((await renew()).frames)).toEqual(["a/one lapsed", "a/two"]);
});
