import { expect, test } from "vitest";
import { disagreementsWith, page } from "../scripts/limits/stated.ts";

test("the page of limits gives the figures of the code's constants", () => {
  expect(disagreementsWith(page)).toEqual([]);
});

test("a figure that differs is named on both sides", () => {
  expect(disagreementsWith(page.replace("| Headers | 16 KiB", "| Headers | 8 KiB"))).toEqual([
    "Only docs/limits.md has Headers: 8 KiB",
    "Only the code has Headers: 16 KiB",
  ]);
});
