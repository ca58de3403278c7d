import { expect, test } from "vitest";
import { findPrice } from "./price.ts";

test("a turn of many short requests is not charged at the rate for one long prompt", async () => {
  const request = { input: 50_001, output: 701, cacheRead: 40_003, cacheWrite: 0 };
  const turn = Object.fromEntries(Object.entries(request).map(([kind, count]) => [kind, count * 30]));
  const single = await findPrice(undefined, { model: "gpt-5.4" });
  const summed = await findPrice(undefined, { model: "gpt-5.4", isSummed: true });

  expect(summed.computeCost(turn).toString()).toBe(single.computeCost(request).times(30).toString());
  expect(single.computeCost(turn).gt(summed.computeCost(turn))).toBe(true);
});
