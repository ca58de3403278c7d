import { expect, test } from "vitest";
import { restMs, rests } from "./rests.ts";

test("waiting for one provider that hangs does not use up the rest of another", () => {
  let now = 30_000;
  const failures = rests(() => now);

  failures.begin("a", "hung", 0);
  now = 60_000;
  failures.begin("b", "hung", 30_000);
  expect([failures.faultOf("a"), failures.faultOf("b")]).toEqual(["hung", "hung"]);

  now += restMs;
  expect([failures.faultOf("a"), failures.faultOf("b")]).toEqual([undefined, undefined]);
});
