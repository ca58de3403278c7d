import { expect, test } from "vitest";
import { parsePacked, stringifyPacked } from "./packed-json.ts";

test("nested Maps and Sets come back, and so does data that looks like their marks", () => {
  const value = {
    runs: new Map([["a", { open: new Set([1]), list: [{ $set: [2] }], none: null }]]),
    user: { $map: [["x", 1]] },
  };

  expect(parsePacked(stringifyPacked(value))).toStrictEqual(value);
});
