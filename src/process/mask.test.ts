import fc from "fast-check";
import { expect, test } from "vitest";
import { createMasker } from "./mask.ts";

test("secrets are masked plain, JSON-escaped and overlapping", () => {
  const mask = createMasker(["", 'p"é\n', "abcd", "cdef"]);
  expect(mask.text('p"é\n p\\"é\\n abcdef abc')).toBe("*** *** *** abc");
  expect([mask.holds(Buffer.from("xabcd")), mask.holds(Buffer.from("abc"))]).toEqual([true, false]);
});

test("only bytes that could begin a secret are held back", () => {
  const stream = createMasker(["secret"]).stream();
  const shown = ["one sec", "ond", " secret", " s"].map((piece) => `${stream.push(Buffer.from(piece))}`);
  expect([...shown, `${stream.end()}`]).toEqual(["one ", "second", " ***", " ", "s"]);
});

test("however the bytes are cut, the result is the same and shows no secret", () => {
  const word = (maxLength) => fc.string({ unit: fc.constantFrom("a", "b", "é"), minLength: 1, maxLength });

  fc.assert(
    fc.property(
      fc.array(word(4), { maxLength: 3 }),
      word(30),
      fc.integer({ min: 1, max: 7 }),
      (secrets, text, size) => {
        const mask = createMasker(secrets);
        const stream = mask.stream();
        const bytes = Buffer.from(text);
        const pieces = [];
        for (let at = 0; at < bytes.length; at += size)
          pieces.push(stream.push(bytes.subarray(at, at + size)));

        const shown = Buffer.concat([...pieces, stream.end()]).toString();
        expect(shown).toBe(mask.text(text));
        expect(secrets.filter((secret) => shown.includes(secret))).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

const key = "p@ss w/rd!?~>é";
const base64 = (text: string) => Buffer.from(text).toString("base64");

test.each([
  [encodeURIComponent(key), /^\*{3}$/],
  ["p%40ss%20w/rd%21%3F~%3E%C3%A9", /^\*{3}$/],
  [new URLSearchParams({ key }).toString(), /^key=\*{3}$/],
  [base64(key), /^\*{3}$/],
  [Buffer.from(key).toString("base64url"), /^\*{3}$/],
  ...["", ":", "u:", "me:"].map((user) => [base64(`${user}${key}\n`), /^.{0,4}\*{3}.{0,4}$/] as const),
])("the encoded secret %s is masked", (text, shown) => {
  expect(createMasker([key]).text(text)).toMatch(shown);
});

test("a long secret is masked across the lines of base64", () => {
  const long = "0123456789".repeat(9);

  expect(createMasker([long]).text(base64(long).replace(/.{76}/, "$&\n"))).toBe("***");
});
