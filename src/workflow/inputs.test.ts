import { expect, test } from "vitest";
import { resolveInputs } from "./inputs.ts";

const document = { name: "w", inputs: { version: null, dry: { default: false } }, steps: [] };

test("given values win over defaults, null among them", () => {
  expect(resolveInputs(document, { version: "1" })).toEqual({ version: "1", dry: false });
  expect(resolveInputs(document, { version: [1], dry: null })).toEqual({ version: [1], dry: null });
});

test.each([
  [{}, "INPUT_MISSING", "--input version=VALUE"],
  [{ verison: "1" }, "INPUT_UNKNOWN", 'Did you mean "version"?'],
  [{ version: 1, toString: 1 }, "INPUT_UNKNOWN", "version, dry"],
  [{ version: { at: new Date(0) } }, "INPUT_INVALID", "no JSON"],
  [{ version: Number.NaN }, "INPUT_INVALID", "NaN"],
])("%j is refused with %s", (given, code, text) => {
  expect(() => resolveInputs(document, given)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(text) }),
  );
});
