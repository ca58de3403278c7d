import { expect, test } from "vitest";
import { decideVerdict } from "./decide.ts";

const outcomes = { p: "passed", f: "failed", i: "inconclusive", n: "not_applicable" };

test.for([
  ["all", "", "inconclusive"],
  ["all", "nn", "inconclusive"],
  ["all", "pn", "passed"],
  ["all", "pi", "inconclusive"],
  ["all", "pif", "failed"],
  [{ passRate: 0.5 }, "pfn", "passed"],
  [{ passRate: 0.5 }, "pi", "passed"],
  [{ passRate: 0.5 }, "pfi", "inconclusive"],
  [{ passRate: 0.5 }, "pff", "failed"],
  [{ passRate: 0.7 }, "pppppppfff", "passed"],
  [{ passRate: 1 }, "fi", "inconclusive"],
])("by the rule %j, the outcomes %j give %s", ([rule, letters, verdict]) => {
  expect(
    decideVerdict(
      rule,
      [...letters].map((letter) => ({ outcome: outcomes[letter] })),
    ),
  ).toBe(verdict);
});
