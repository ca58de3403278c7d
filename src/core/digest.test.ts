import reference from "canonicalize";
import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "./digest.ts";

const seeded = { seed: 8785, numRuns: 1000 };

function outcome(write: (value: unknown) => string | undefined, value: unknown) {
  try {
    return write(value);
  } catch {
    return "refused";
  }
}

test("any JSON value is written as the reference implementation of RFC 8785 writes it", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
      expect(canonicalJson(value)).toBe(reference(value));
    }),
    seeded,
  );
});

test("members sort by UTF-16 code units, in small objects and large ones", () => {
  const keys = ["10", "9", "", "__proto__", "\u{1F600}", "\uFB33", "é", "Z", "a", "\r"];

  for (const extra of [0, 500]) {
    const all = [...keys, ...Array.from({ length: extra }, (_, n) => String(n * 7))];
    const value = Object.fromEntries(all.map((key) => [key, [undefined, -0, 1e21, { gone: undefined }]]));

    expect(canonicalJson(value)).toBe(reference(value));
  }
});

test("a lone surrogate is refused, and text that only spells one is not", () => {
  const unit = fc.constantFrom("\\", "ud800", "udfff", "\ud83d", "\ude00", '"', "a");

  fc.assert(
    fc.property(fc.string({ unit, maxLength: 5 }), (text) => {
      for (const value of [text, { [text]: 1 }]) {
        expect(outcome(canonicalJson, value)).toBe(outcome(reference, value));
      }
    }),
    seeded,
  );
});

test("numbers that JSON cannot hold, and cycles, are refused", () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);

  for (const value of [Number.NaN, Number.POSITIVE_INFINITY, 1n, cycle]) {
    expect(() => canonicalJson({ value })).toThrow();
  }
});
