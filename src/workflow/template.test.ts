import { expect, test } from "vitest";
import {
  isPlaceholder,
  listTemplatePaths,
  lookUp,
  MissingValueError,
  render,
  renderJson,
} from "./template.ts";

const scope = {
  inputs: { n: 2, list: ["a"], sly: "${{ feedback }} $&", none: null },
  step: (id) => (id === "find" ? { output: '{"files":["x.md"]}\n', status: "passed" } : undefined),
  feedback: "again",
};

test("strings go in raw, other values as JSON, and nothing is scanned twice", () => {
  expect(render("${{inputs.list}} ${{ inputs.none }} ${{ inputs.sly }}", scope)).toBe(
    '["a"] null ${{ feedback }} $&',
  );
});

test("a selector parses text that holds JSON", () => {
  expect(lookUp("steps.find.output.files[0]", scope)).toBe("x.md");
});

test.each([
  "inputs.constructor",
  "inputs.list.length",
  "inputs.list[1]",
  "steps.find.output.toString",
  "steps.no.status",
  "item",
  "items",
])("%s has no value", (path) => {
  expect(() => render(`\${{ ${path} }}`, scope)).toThrow(new MissingValueError(path));
});

test("only values are escaped", () => {
  expect(render("a/${{ feedback }}", scope, (text) => text.toUpperCase())).toBe("a/AGAIN");
});

test("a lone placeholder keeps its type", () => {
  expect(renderJson({ a: ["${{ inputs.n }}", " ${{ inputs.n }}"], b: 1 }, scope)).toEqual({
    a: [2, " 2"],
    b: 1,
  });
  expect(isPlaceholder("${{ item }}${{ item }}")).toBe(false);
});

test("the opening can be written literally", () => {
  expect(render("${{ '${{' }} item }}", scope)).toBe("${{ item }}");
  expect(listTemplatePaths("${{ '${{' }} item }} ${{ feedback }}")).toEqual(["feedback"]);
});

test("text that is too deep to print again has no members", () => {
  const item = `{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;

  expect(() => render("${{ item.a }}", { ...scope, item })).toThrow(MissingValueError);
});

test("a template cannot multiply a value without end", () => {
  expect(() => render("${{ item }}".repeat(1000), { ...scope, item: "a".repeat(2 ** 20) })).toThrow("32 MiB");
});
