import { expect, test } from "vitest";
import { parseTranscriptEntry } from "./transcript.ts";

test.each([
  { type: "text", text: "Done." },
  { sessionUpdate: "agent_message_chunk", text: "Done." },
  { type: "item.completed", item: { type: "agent_message", text: "Done." } },
  { type: "assistant", message: { content: [{ type: "text", text: "Done." }] } },
])("a reply reads the same from every kind of agent: %j", (event) => {
  expect(parseTranscriptEntry(JSON.stringify(event), 0)).toMatchObject({
    kind: "reply",
    text: "Done.",
    cut: 0,
  });
});

test("a message that also uses a tool is shown whole", () => {
  const content = [
    { type: "text", text: "Looking." },
    { type: "tool_use", name: "Bash" },
  ];
  const line = JSON.stringify({ type: "assistant", message: { content } });

  expect(parseTranscriptEntry(line, 0)).toMatchObject({
    kind: "event",
    title: "assistant · text · Bash",
    text: line,
  });
});

test("a long line that is no JSON is cut, and says by how much", () => {
  expect(parseTranscriptEntry("x".repeat(10_007), 3)).toMatchObject({ index: 3, kind: "event", cut: 7 });
});
