import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withPlainNumbers } from "../../core/exact-json.ts";
import { mapInOrder } from "./in-order.ts";
import { detectNotation, parseNumber } from "./number.ts";
import { readTextTable } from "./text-table.ts";

async function* each(items) {
  yield* items;
}

test("a CSV file gives the same cells and lines wherever its chunks end", async () => {
  const cell = fc.string({ unit: fc.constantFrom("x", '"', ",", ";", "\n", " ") }).map((text) => `x${text}x`);
  const rows = fc.array(fc.tuple(cell, cell), { maxLength: 8 });

  await fc.assert(
    fc.asyncProperty(rows, fc.integer({ min: 1, max: 20 }), async (rows, size) => {
      const lines = rows.map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`).join(","));
      const text = ["a,b", ...lines].join("\n").replaceAll("\n", "\r\n");
      const table = await readTextTable("t.csv", each(text.match(new RegExp(`.{1,${size}}`, "gs"))), [
        "a",
        "b",
      ]);

      const read = [];
      for await (const batch of table.rows) {
        for (const { line, cells, fault } of batch) read.push([line, fault, ...cells.values()]);
      }

      const lineOf = (index) => ["a,b", ...lines.slice(0, index), ""].join("\n").split("\n").length;
      expect(read).toEqual(rows.map((row, n) => [lineOf(n), undefined, ...row.map((value) => ({ value }))]));
    }),
    { seed: 3, numRuns: 300 },
  );
});

test.for([
  ["1,234", ["2,5"], { value: 1.234 }],
  ["1,234", ["2.5"], { value: 1234 }],
  ["1.234", ["2,5"], { value: 1234 }],
  ["1.234", [], { value: 1.234 }],
  ["0,125", [], { value: 0.125 }],
  ["12,34,567", [], { value: 1_234_567 }],
  ["1'234.5", [], { value: 1234.5 }],
  ["1,5E-3", [], { value: 0.0015 }],
  ["1,234", [], { fault: expect.stringContaining("1234 or 1.234") }],
  ["1.234", ["2,5", "2.5"], { fault: expect.stringContaining("1234 or 1.234") }],
  ["(1,234.5)", [], { value: -1234.5 }],
  ["２０．５-", [], { value: -20.5 }],
  ["(-5)", [], undefined],
  ["1,2,3", [], undefined],
  ["-", [], undefined],
  ["0x10", [], undefined],
] as const)("%s in a column with %j is %j", ([text, others, expected]) => {
  expect(withPlainNumbers(parseNumber(text, detectNotation(others, "unstated")))).toEqual(expected);
});

test("work stays within its concurrency, and results keep their order", async () => {
  const items = Array.from({ length: 200 }, (_, n) => n);
  const results = [];
  let [running, most] = [0, 0];

  async function work(item) {
    most = Math.max(most, ++running);
    for (let turn = 0; turn < (item * 7) % 11; turn++) await tick();
    running--;
    return item;
  }

  for await (const batch of mapInOrder(each([items.slice(0, 50), [], items.slice(50)]), 3, work))
    results.push(...batch);

  expect([results, most]).toEqual([items, 3]);
});

test.for(["reading", "work", "waited-for work"])(
  "when %s fails, all results before it are given once, in order",
  async (failing) => {
    async function* batches() {
      yield [0, 1, 2, 3, 4, 5, 6];
      if (failing === "reading") throw new Error("broken");
      yield [7, 8];
    }

    function work(item) {
      if (item !== 7) return item % 3 === 1 ? tick(item) : item;
      if (failing === "work") throw new Error("broken");
      return Promise.reject(new Error("broken"));
    }

    const results = [];
    const reading = async () => {
      for await (const batch of mapInOrder(batches(), 2, work)) results.push(...batch);
    };

    await expect(reading()).rejects.toThrow("broken");
    expect(results).toEqual([0, 1, 2, 3, 4, 5, 6]);
  },
);

test("no waiting item starts after the caller has stopped", async () => {
  const started = [];
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });

  async function work(item) {
    started.push(item);
    if (item > 0) await released;
  }

  for await (const _ of mapInOrder(each([[0, 1, 2, 3, 4, 5]]), 2, work)) break;
  release();
  await tick();

  expect(started).toEqual([0, 1, 2]);
});
