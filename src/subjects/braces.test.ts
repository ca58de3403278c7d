import { expect, test } from "vitest";
import { expandBraces } from "./braces.ts";

test("ranges of one are expanded, but not by the hundred in each of a thousand alternatives", () => {
  expect(expandBraces("{1..2}{7..7}")).toEqual(["17", "27"]);
  expect(expandBraces(`{1..1000}${"{1..1}".repeat(600)}`)).toBeUndefined();
});
