import { expect, test } from "vitest";
import { Transcript } from "./transcript.ts";

test("a long transcript keeps its start and its end, and counts the rest", () => {
  const transcript = new Transcript();
  for (let n = 0; n < 200; n++) transcript.note({ n, text: "x".repeat(100_000) });

  const { text } = transcript;
  const events = text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

  expect(text.length).toBeLessThan(8.1 * 1024 * 1024);
  expect([events[0].n, events.at(-1).n]).toEqual([0, 199]);
  expect(events.find(({ type }) => type === "omitted").events + events.length - 1).toBe(200);
});
