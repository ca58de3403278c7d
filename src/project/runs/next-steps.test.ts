import { expect, test } from "vitest";
import { formatNextStep, type NextStep } from "./next-steps.ts";

test.each<[string, NextStep]>([
  ["proviso run", { command: "run", run: "3f2a" }],
  ["proviso resume --retry --run 3f2a", { command: "resume", retry: true, run: "3f2a" }],
  ["proviso answer plan return --visit 2", { command: "answer", step: "plan", answer: "return", visit: 2 }],
  [
    'proviso waive review -m "REASON" --key FILE --run 3f2a  # needs 1 more',
    { command: "waive", step: "review", signed: true, needs: "1 more", run: "3f2a" },
  ],
  [
    "proviso budget set llm --max 2.00 --max-tokens COUNT",
    { command: "budget set", budget: "llm", limits: { max: "2.00", max_tokens: null } },
  ],
  [
    "proviso budget settle 0 --cost AMOUNT",
    { command: "budget settle", attempt: 0, cost: true, tokens: false },
  ],
])("a suggestion is printed as %s", (line, step) => {
  expect(formatNextStep(step)).toBe(line);
});
