import { expect, test } from "vitest";
import { Dialogue } from "./dialogue.ts";
import { computeEnding } from "./ending.ts";

const opening = [
  { id: "initialize", result: { protocolVersion: 1 } },
  { id: "session/new", result: { sessionId: "a" } },
];
const options = ["allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind }));
const asking = {
  id: 1,
  method: "session/request_permission",
  params: { toolCall: { kind: "edit" }, options },
};
const turnedAway = { id: "session/prompt", error: { code: -32000, message: "Sign in" } };

test.each([
  ["one that is turned away at once did not start", [...opening, turnedAway], [], "no_start"],
  ["one that was let edit first has started", [...opening, asking, turnedAway], ["allow_once"], "failed"],
  ["one that has no prompt yet may do nothing", [asking], ["reject_once"], "no_start"],
])("of ACP agents, %s", async (_, messages, answers, kind) => {
  const turn = { agent: {}, dir: "/", signal: new AbortController().signal, say() {}, note() {} };
  const sent = [];
  const dialogue = new Dialogue(turn, (line) => sent.push(JSON.parse(line)));

  for (const message of messages) await dialogue.read(message);

  expect(sent.flatMap(({ result }) => result?.outcome.optionId ?? [])).toEqual(answers);
  expect((await computeEnding(dialogue, { kind: "exited", code: 1, lastWords: "" }, turn)).kind).toBe(kind);
});
