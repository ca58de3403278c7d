import { expect, test } from "vitest";
import { fuzz } from "../scripts/fuzz/fuzz.ts";

test("a few inputs for each target of the fuzzer find nothing", async () => {
  const outcomes = [];
  for await (const outcome of fuzz({ seed: 1, runs: 10 })) outcomes.push(outcome);

  expect(outcomes.length).toBeGreaterThan(30);
  expect(outcomes.filter(({ runs, finding }) => finding || runs < 10)).toEqual([]);
});
