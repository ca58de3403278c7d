import fc from "fast-check";
import { expect, test } from "vitest";
import { repeatedKeyFault } from "./repeated-key.ts";

test.for([
  '{"a": 1, "a": 1}',
  '{"a": {"b": 1}, "a" : 2}',
  '[{"b": [{"a": "\\\\", "\\u0061": 2}]}]',
  '{"a": "\\"}", "a": 2}',
])("%s repeats its key", (json) => {
  expect(repeatedKeyFault(json)).toContain('the key "a" twice');
});

test("JSON that a program wrote repeats no key, whatever its strings hold, until one is added", () => {
  const text = fc.string({ unit: fc.constantFrom("a", '"', "\\", ":", "{", "}"), maxLength: 3 });

  fc.assert(
    fc.property(fc.anything({ key: text, values: [text, fc.nat()] }), text, (value, key) => {
      const member = `${JSON.stringify(key)}: ${JSON.stringify(value)}`;

      expect(repeatedKeyFault(`[{${member}}, {${member}}]`)).toBeUndefined();
      expect(repeatedKeyFault(`{${member}, ${member}}`)).toContain("twice");
    }),
    { seed: 3, numRuns: 500 },
  );
});
