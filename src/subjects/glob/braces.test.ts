import { expect, test } from "vitest";
import { expandBraces } from "./braces.ts";

test.for([
  ["{1..2}{7..7}", ["17", "27"]],
  ["{10..8}", ["8", "9", "10"]],
  ["{10..08}", ["08", "09", "10"]],
  ["{9..010}", ["009", "010"]],
  ["{0..01}", ["00", "01"]],
  ["{098..101}", ["098", "099", "100", "101"]],
  ["routes/${id,slug}", ["routes/$id", "routes/$slug"]],
  ["{a..c}/{{name}}/{1..2}", ["{a..c}/{{name}}/1", "{a..c}/{{name}}/2"]],
  ["\\{a,b\\}\\\\{c,%36;}", ["\\{a,b\\}\\\\c", "\\{a,b\\}\\\\%36;"]],
] as const)("%s stands for %j", ([pattern, alternatives]) => {
  expect(expandBraces(pattern)).toEqual(alternatives);
});

test("a range is padded to the width of its first padded number", () => {
  expect(expandBraces("{01..100}")).toEqual(
    Array.from({ length: 100 }, (_, index) => String(index + 1).padStart(2, "0")),
  );
});

test("a pattern gives all of its alternatives or none, however long they are", () => {
  expect(expandBraces(`{1..1024}${"x".repeat(4000)}`)).toHaveLength(1024);
  expect(expandBraces(`${"{".repeat(1500)}{1..999},b${"}".repeat(1500)}`)).toHaveLength(1000);
  expect(expandBraces("{1..1025}")).toBeUndefined();
  expect(expandBraces("{a,b}".repeat(800))).toBeUndefined();
});
