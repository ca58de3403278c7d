import { expect, test } from "vitest";
import { reserveForCall } from "./judges.ts";
import { emptyTotals } from "./ledger.ts";

const priced = { agent: "a", least: { cost: "0.10", tokens: 10 }, most: { cost: "0.60", tokens: 60 } };
const unpriced = { agent: "a", least: { tokens: 10 }, most: { tokens: 60 } };

test.for([
  ["its worst case", priced, {}, {}, false, { amount: "0.60", tokens: 0 }],
  ["no more than max_per_call", priced, { max_per_call: "0.30" }, {}, false, { amount: "0.30" }],
  [
    "nothing if the shortest reply is over max_per_call",
    priced,
    { max_per_call: "0.05" },
    {},
    true,
    { code: "BUDGET_PER_CALL_EXCEEDED" },
  ],
  [
    "nothing while it may wait for room",
    priced,
    {},
    { reserved: "0.50" },
    false,
    { code: "BUDGET_EXCEEDED" },
  ],
  ["what is left once it may not", priced, {}, { spent: "0.50" }, true, { amount: "0.50" }],
  [
    "nothing if the shortest reply does not fit",
    priced,
    {},
    { spent: "0.95" },
    true,
    { code: "BUDGET_EXCEEDED" },
  ],
  ["the tokens that are left", priced, { max_tokens: 100 }, { tokensSpent: 70 }, true, { tokens: 30 }],
  [
    "nothing if too few tokens are left",
    priced,
    { max_tokens: 100 },
    { tokensSpent: 95 },
    true,
    { code: "BUDGET_TOKENS_EXCEEDED" },
  ],
  ["all that is left if it has no price", unpriced, {}, { spent: "0.20" }, false, { amount: "0.80" }],
  [
    "nothing if it has no price and nothing is left",
    unpriced,
    {},
    { reserved: "1.00" },
    true,
    { code: "BUDGET_EXCEEDED" },
  ],
] as const)("a judge's call reserves %s", ([, estimate, limits, totals, shrinks, due]) => {
  const account = { currency: "USD", totals: { ...emptyTotals, ...totals } };

  expect(
    reserveForCall(
      "llm",
      { max: "1.00", currency: "USD", scope: "day", ...limits },
      account,
      estimate,
      shrinks,
    ),
  ).toMatchObject(due);
});
