import fc from "fast-check";
import { expect, test } from "vitest";
import { escapeForTerminal, escapeJsonForTerminal, stripControlCodes } from "./escape.ts";
import { QuotedOutput } from "./quoted-output.ts";
import { paintPlain, wantsColor } from "./style.ts";
import { widthOf } from "./wrap.ts";

const pieces = ["\x1b", "[", "2J", "]0;", "\x07", "\r", "\n", "\b", "\x9b", "\u202e", "\u200b", "\u{e0041}"];
const hostile = fc.string({
  unit: fc.constantFrom(...pieces, "#", "##[", "é", "漢", "😀", "\t", "a"),
  maxLength: 60,
});
const active = /(?![\n\t])[\p{Cc}\p{Cf}]|##\[/u;
const seeded = { seed: 7, numRuns: 1000 };

function quote(chunks, columns = Number.POSITIVE_INFINITY) {
  const output = new QuotedOutput("build", { paint: paintPlain, columns });

  return chunks.map((chunk) => output.push(Buffer.from(chunk))).join("") + output.end();
}

test("colours, titles and redraws are dropped from output, and its words are kept", () => {
  expect(stripControlCodes("\x1b[31mred\x1b[0m\x1b]0;title\x07\r\n50%\r100%\n")).toBe("red\n50%\n100%\n");
});

test("what cannot be seen is spelled out in names and diffs", () => {
  expect(escapeForTerminal("a\x1b[2J\r\nb\u202e\u200b\tü")).toBe("a<ESC>[2J<CR><LF>b<U+202E><U+200B>\tü");
});

test("no text stays active, and JSON keeps its value", () => {
  const property = fc.property(hostile, (text) => {
    const json = escapeJsonForTerminal(JSON.stringify(text));

    for (const shown of [escapeForTerminal(text), stripControlCodes(text), json])
      expect(shown).not.toMatch(active);
    expect(JSON.parse(json)).toBe(text);
  });

  fc.assert(property, seeded);
});

test("output is shown the same wherever its chunks are cut", () => {
  const property = fc.property(hostile, (text) => {
    const bytes = [...Buffer.from(text)].map((byte) => [byte]);

    expect(quote(bytes)).toBe(quote([text]));
  });

  fc.assert(property, seeded);
});

test("on a terminal every row of output has the prefix, and fits", () => {
  const property = fc.property(hostile, (text) => {
    for (const row of quote([text], 20).split("\n").slice(0, -1)) {
      expect(row).toMatch(/^ {2}build │ /);
      expect(widthOf(row)).toBeLessThanOrEqual(20);
    }
  });

  fc.assert(property, seeded);
});

test("a line that never ends is not kept in memory", () => {
  const output = new QuotedOutput("", { paint: paintPlain, columns: Number.POSITIVE_INFINITY });

  expect(output.push(Buffer.alloc(100_000, "x"))).toHaveLength(100_003);
  expect(output.end()).toBe("");
});

test.each([
  [{}, true, true],
  [{}, false, false],
  [{ NO_COLOR: "1" }, true, false],
  [{ NO_COLOR: "" }, true, true],
  [{ FORCE_COLOR: "1" }, false, true],
  [{ FORCE_COLOR: "0" }, true, false],
])("with %j, and a terminal %s, colour is %s", (env, isTerminal, color) => {
  expect(wantsColor(env, isTerminal)).toBe(color);
});
