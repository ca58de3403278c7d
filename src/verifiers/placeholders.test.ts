import { expect, test } from "vitest";
import { splitPlaceholders } from "./placeholders.ts";

test("a prompt is cut at each form of placeholder", () => {
  expect(splitPlaceholders("A {{a}}${b}, ${media:c}{{ d }}")).toEqual([
    { kind: "text", text: "A " },
    { kind: "value", name: "a" },
    { kind: "value", name: "b" },
    { kind: "text", text: ", " },
    { kind: "media", name: "c" },
    { kind: "value", name: "d" },
  ]);
});

test("JSON and prices in a prompt stay text", () => {
  const text = 'Reply {"a":{"b":1}} for ${5} or {{}}';

  expect(splitPlaceholders(text)).toEqual([{ kind: "text", text }]);
});
