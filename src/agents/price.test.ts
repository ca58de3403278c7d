import { expect, test } from "vitest";
import { priceOf } from "./price.ts";

test("a turn of many short requests is not charged at the rate for one long prompt", async () => {
  const request = { input: 50_001, output: 701, cacheRead: 40_003, cacheWrite: 0 };
  const turn = Object.fromEntries(Object.entries(request).map(([kind, count]) => [kind, count * 30]));
  const single = await priceOf(undefined, { model: "gpt-5.4" });
  const summed = await priceOf(undefined, { model: "gpt-5.4", isSummed: true });

  expect(summed.of(turn).toString()).toBe(single.of(request).times(30).toString());
  expect(single.of(turn).gt(summed.of(turn))).toBe(true);
});
