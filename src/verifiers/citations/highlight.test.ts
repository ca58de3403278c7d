import { expect, test } from "vitest";
import { findQuote, highlightRange } from "./highlight.ts";
import { listLinesAround } from "./surroundings.ts";

test.each([
  ["pay within\n  30 days now", "within 30 days", "within\n  30 days"],
  ["the “ﬁnal” fee", '"final"', "“ﬁnal”"],
  ["may termi-\nnate it", "terminate", "termi-\nnate"],
  ["a third-\nparty fee", "third-party", "third-\nparty"],
  ["😀 cafe\u0301 \u200B open", "café open", "cafe\u0301 \u200B open"],
  ["1 2 and 1\u200B2", "12", "1\u200B2"],
  ["nothing here", "absent", ""],
])("in %j the quote %j is marked as it is spelled there", (text, quote, expected) => {
  const { before, marked, after } = highlightRange(text, findQuote(text, quote), 100);

  expect([marked, before + marked + after]).toEqual([expected, text]);
});

test("long text is cut around its mark", () => {
  const text = `${"a".repeat(50)}X${"b".repeat(50)}`;

  expect(highlightRange(text, findQuote(text, "X"), 2)).toEqual({ before: "…aa", marked: "X", after: "bb…" });
});

test("of very many cited lines, those at the quote are shown", () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `row ${index + 1}.`);
  const shown = listLinesAround(lines, { start: 1, end: 5000 }, "4000. row");

  expect(shown.length).toBeLessThan(210);
  expect(shown.filter(({ text }) => text.marked).map(({ number, text }) => [number, text.marked])).toEqual([
    [4000, "4000."],
    [4001, "row"],
  ]);
});
