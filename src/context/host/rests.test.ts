import { expect, test } from "vitest";
import { cooldownMs, createCooldowns } from "./rests.ts";

test("waiting for one provider that hangs does not use up the rest of another", () => {
  let now = 30_000;
  const failures = createCooldowns(() => now);

  failures.begin("a", "hung", 0);
  now = 60_000;
  failures.begin("b", "hung", 30_000);
  expect([failures.findRecentFault("a"), failures.findRecentFault("b")]).toEqual(["hung", "hung"]);

  now += cooldownMs;
  expect([failures.findRecentFault("a"), failures.findRecentFault("b")]).toEqual([undefined, undefined]);
});
