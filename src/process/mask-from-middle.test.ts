import { expect, test } from "vitest";
import { maskFromMiddle } from "./mask-from-middle.ts";

test.each([
  [["cret-value and more"], "*** and more"],
  [["cr", "et-", "value", "!"], "***!"],
  [["a top-sec", "ret-value"], "a ***"],
  [["top-secret-value"], "***"],
  [["e", "nd"], "end"],
])("%j is shown as %j", (pieces, shown) => {
  const mask = maskFromMiddle(["top-secret-value"]);

  expect(
    Buffer.concat([...pieces.map((piece) => mask.push(Buffer.from(piece))), mask.end()]).toString(),
  ).toBe(shown);
});
