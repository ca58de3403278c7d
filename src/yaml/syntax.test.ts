import { expect, test } from "vitest";
import { LineCounter } from "yaml";
import { limits } from "../workflow/limits.ts";
import { parseSyntax } from "./syntax.ts";

test("too many tokens are refused before any is parsed", () => {
  // The parser would have stopped first, at the limit on nesting.
  expect(parseSyntax("[".repeat(limits.tokens + 1), new LineCounter(), limits).faults).toEqual([
    { offset: 0, message: expect.stringContaining("YAML tokens") },
  ]);
});

test("of a flood of syntax errors, the first are given", () => {
  const { faults } = parseSyntax(`[${",".repeat(1000)}]`, new LineCounter(), limits);

  expect(faults).toHaveLength(limits.problems + 1);
  expect(faults[0].offset).toBe(2);
});
