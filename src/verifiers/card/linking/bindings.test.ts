import { expect, test } from "vitest";
import { bundleCard } from "../bundle.ts";
import { copyCardObject } from "../source.ts";

const card = (kind, name, spec) => ({
  apiVersion: "wyrd/v1",
  kind,
  metadata: { name, version: "1.0.0" },
  spec,
});
const ref = (name, kind = "Verifier") => ({ kind, name, version: "1.0.0" });

const known = [
  card("Verifier", "turn", { inputs: { said: { type: "json" } } }),
  card("Verifier", "drift", { inputs: { seen: { type: "samples", features: ["ms"] } } }),
  card("Verifier", "chat", { inputs: { all: "verifiers.turn.inputs.said" } }),
  card("Verifier", "typo", { inputs: { all: "verifiers.turn.requirements.nope.outcome" } }),
];
const resolver = {
  cardNamed: async ({ name }) => {
    const found = known.find(({ metadata }) => metadata.name === name);
    return found && { value: copyCardObject(found) };
  },
};

const turn = { verifier: ref("turn") };
const chat = { verifier: ref("chat"), runs_on: { kind: "group_end", after: "10m" } };
const hook = { kind: "http", method: "post", url: "https://example.com/in" };
const calling = (more) => [{ ...turn, on_failure: [{ ...hook, ...more }] }];

const gather = (verified_by, more = {}) =>
  bundleCard("The card", copyCardObject(card("Service", "shop", { verified_by, ...more })), resolver);

test.each([
  ["no such Verifier", [{ verifier: ref("gone") }], "No Verifier card"],
  ["an unknown key", [{ ...turn, on_fail: [] }], "on_failure"],
  ["a Verifier bound twice", [turn, turn], "already bound"],
  ["drift with no schedule", [{ verifier: ref("drift") }], "needs runs_on of kind schedule"],
  [
    "a schedule with no drift",
    [{ ...turn, runs_on: { kind: "schedule", cron: "0 6 * * *" } }],
    "Remove runs_on",
  ],
  [
    "a bad cron",
    [{ verifier: ref("drift"), runs_on: { kind: "schedule", cron: "0 25 * * *" } }],
    "schedule cannot be used",
  ],
  ["no quiet period", [turn, { ...chat, runs_on: { kind: "group_end", after: "0s" } }], "above 0"],
  ["a group with no source", [chat], "does not bind"],
  ["a group of no requirement", [turn, { ...chat, verifier: ref("typo") }], "no requirement nope"],
  ["on_failure on a group", [turn, { ...chat, on_failure: [hook] }], "Use on_verdict_change"],
  ["on_verdict_change on no group", [{ ...turn, on_verdict_change: [hook] }], "Use on_failure"],
  ["plain http off loopback", calling({ url: "http://example.com/" }), "Use https"],
  ["a placeholder in the origin", calling({ url: "https://{{verdict}}.example.com/" }), "must be literal"],
  ["credentials in the URL", calling({ url: "https://me:pw@example.com/" }), "holds credentials"],
  ["an unknown placeholder", calling({ body: { a: ["{{verdit}}"] } }), '"verdict"'],
  [
    "a header of the server's",
    calling({ headers: { "Idempotency-Key": "x" } }),
    "sets Idempotency-Key itself",
  ],
  ["a header of two lines", calling({ headers: { a: "x\ny" } }), "one line"],
])("a Service with %s is refused", async (_name, bindings, words) => {
  const { problems } = await gather(bindings).catch((error) => error);

  expect(problems).toMatchObject([{ message: expect.stringContaining(words) }]);
});

test("a group's source is one binding", async () => {
  const components = [{ alias: "bot", ref: ref("drift"), verified_by: [turn] }];

  expect((await gather([chat], { components })).ref.name).toBe("shop");
  expect((await gather([chat, turn], { components }).catch((error) => error)).problems[0].message).toContain(
    "bound to $owner, bot",
  );
});
