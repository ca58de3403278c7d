import { expect, test } from "vitest";
import { pageOf } from "./log-page.ts";

async function* piecesOf(text: string) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += 7001) yield bytes.subarray(at, at + 7001);
}

test.each([
  ["nothing", ""],
  ["short lines", Array.from({ length: 1500 }, (_, line) => `${line}\n`).join("")],
  ["long lines", `${"é".repeat(700)}\n`.repeat(90)],
  ["one line of wide characters", `a${"😀€".repeat(20_000)}`],
])("pages of %s add up to the log, read from either end", async (_, log) => {
  const size = Buffer.byteLength(log);
  const forwards = [await pageOf(piecesOf(log), { from: 0 })];
  const backwards = [await pageOf(piecesOf(log), {})];

  for (let from = forwards[0]?.end ?? 0; from < size; from = forwards.at(-1)?.end ?? size)
    forwards.push(await pageOf(piecesOf(log), { from }));
  for (let before = backwards[0]?.start; before; before = backwards[0]?.start)
    backwards.unshift(await pageOf(piecesOf(log), { before }));

  for (const pages of [forwards, backwards]) {
    expect(pages.map(({ text }) => text).join("")).toBe(log);
    for (const page of pages) {
      expect(page.size).toBe(size);
      expect(page.end - page.start).toBeLessThanOrEqual(32 * 1024);
      expect(page.text.trimEnd().split("\n").length).toBeLessThanOrEqual(400);
    }
  }
});

test("a place past the end gives an empty page there", async () => {
  expect(await pageOf(piecesOf("abc\n"), { from: 99 })).toEqual({ start: 4, end: 4, size: 4, text: "" });
});
