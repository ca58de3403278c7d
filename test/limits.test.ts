import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { disagreementsWith, figures, page } from "../scripts/limits/stated.ts";
import { trials } from "../scripts/limits/trials/all.ts";
import { untried } from "../scripts/limits/untried.ts";

test("each limit has one trial, or else names a test or a reason", () => {
  const named = [...trials.map(({ limit }) => limit), ...Object.keys(untried)];
  const files = Object.values(untried).flatMap((excuse) => excuse.test ?? []);

  expect(named.sort()).toEqual(Object.keys(figures).sort());
  expect(files.filter((file) => !existsSync(new URL(`../${file}`, import.meta.url)))).toEqual([]);
});

test("the page of limits gives the figures of the code's constants", () => {
  expect(disagreementsWith(page)).toEqual([]);
});

test("a figure that differs is named on both sides", () => {
  expect(disagreementsWith(page.replace("| Headers | 16 KiB", "| Headers | 8 KiB"))).toEqual([
    "Only docs/reference/limits.md has Headers: 8 KiB",
    "Only the code has Headers: 16 KiB",
  ]);
});
