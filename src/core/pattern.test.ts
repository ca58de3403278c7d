import { expect, it } from "vitest";
import { compilePattern } from "./pattern.ts";

it.each([
  [String.raw`^\d+$`, "٤2", "4a"],
  [String.raw`^\w+$`, "naïve_名", "a-b"],
  [String.raw`a\sb`, "a\u00a0b", "a_b"],
  [String.raw`^[^\W\d]+$`, "été", "é1"],
  [String.raw`(?-u:\w)\w`, "aé", "éé"],
  [String.raw`\bcafé\b`, "un café noir 😀", "des cafés"],
  [String.raw`(?m)^é+\b.$`, "x\néé😀\ny", "xéé!"],
  [String.raw`\bcaf\b`, "a caf", "café"],
  [String.raw`(?<year>\d{4})-(?P<month>\d{2})`, "2024-05", "24-05"],
  ["(?x) a \\  b # a comment [\n c{1, 2}$", "a bcc", "abc"],
  [String.raw`^\u00e9\u{1F600}\p{Letter}\p{sc=Greek}$`, "é😀aβ", "é😀ab"],
  [String.raw`^[]a\-[:digit:]]+\.$`, "]-a1.", "b."],
  ["(?i)é$", "É", "É\n"],
])("%s means what it does in Rust", async (source, yes, no) => {
  const pattern = await compilePattern(source);

  expect([pattern.test(yes), pattern.test(no)]).toEqual([true, false]);
});

it.each(["(?<!a)b", "(a)\\1", "[a-z&&[^b]]", "[a[b]]", "\\<a", "a{,2}", "(", "[a", "a\\", "é".repeat(2049)])(
  "refuses what it would otherwise misread (%#)",
  async (source) => {
    await expect(compilePattern(source)).rejects.toThrow(/^the pattern .* cannot be used: /);
  },
);
