import { expect, test } from "vitest";
import { parseDuration } from "./duration.ts";

test.each([
  ["500ms", 500],
  ["30s", 30_000],
  ["10m", 600_000],
  ["1h30m", 5_400_000],
  ["2d", 172_800_000],
  ["1.5s", 1500],
  ["1m5ms", 60_005],
])("%s is %i milliseconds", (text, ms) => expect(parseDuration(text)).toBe(ms));

test.each(["", "30", "s", "-1s", "30m1h", "1s1s", "1w"])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});
