import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { HandleJob } from "../../src/store/jobs.ts";
import { openServiceTables } from "../../src/store/service/open.ts";
import type { Store } from "../../src/store/store.ts";

const eventually = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 });

/** Opens a store's queue. `take` starts a taker of the task `t`, and returns the way to stop it. */
export async function openQueue(store: Store, home: string) {
  const tables = await openServiceTables(store, home);
  const stops: (() => Promise<void>)[] = [];

  return {
    tables,
    enqueue: (payload, more = {}) =>
      tables.write(async (writer) => writer.enqueue({ task: "t", payload, ...more })),

    take(t: HandleJob, concurrency = 2) {
      const stop = new AbortController();
      const log = { info() {}, error() {} };
      const taking = tables.jobs.take({ t }, { concurrency, stopping: stop.signal, log });
      stops.push(() => Promise.resolve(stop.abort()).then(() => taking));

      return stops.at(-1);
    },

    async close() {
      await Promise.all(stops.map((stop) => stop()));
      await tables.close();
    },
  };
}

/** What the queue of every store must do. `fresh` makes an empty store. */
export function jobsContract(fresh: () => Promise<{ store: Store; home: string }>): void {
  async function open() {
    const { store, home } = await fresh();
    const queue = await openQueue(store, home);
    onTestFinished(() => queue.close().then(() => store.close()));

    return queue;
  }

  describe("the jobs contract", () => {
    test("a job runs once, if its write commits, by its own handler, and not before it is due", async () => {
      const { tables, enqueue, take } = await open();
      const seen = [];
      const at = Date.now() + 700;

      await enqueue({ n: "later" }, { at });
      await enqueue({ n: "another's" }, { task: "other" });
      await Promise.allSettled([
        tables.write(async (writer) => {
          writer.enqueue({ task: "t", payload: { n: "undone" } });
          throw new Error("undone");
        }),
        enqueue({ n: "é😀'" }),
      ]);
      const stop = take(async ({ n }) => void seen.push([n, n !== "later" || Date.now() >= at]));
      await eventually(() => seen.length === 2);
      await stop();

      take(async ({ n }) => void seen.push([n, true]));
      await enqueue({ n: "last" });
      await eventually(() => seen.length >= 3);

      expect(Object.fromEntries(seen)).toEqual({ "é😀'": true, later: true, last: true });
      expect(seen).toHaveLength(3);
    });

    test("a job whose handler throws runs again, and holds up no other", async () => {
      const { enqueue, take } = await open();
      const seen = [];
      await enqueue({ n: 1 });
      await enqueue({ n: 2 });

      take(async ({ n }) => {
        if (seen.push(n) === 1) throw new Error("failed");
      }, 1);
      await eventually(() => seen.length === 3);

      expect(seen).toEqual([1, 2, 1]);
    });

    test("no more run at once than allowed, stopping waits for them, and the next taker gets the rest", async () => {
      const { enqueue, take } = await open();
      const [started, ended] = [[], []];
      for (const n of [1, 2, 3, 4, 5]) await enqueue({ n });

      const stop = take(async ({ n }, { signal }) => {
        started.push(n);
        await eventually(() => signal.aborted);
        ended.push(n);
      });
      await eventually(() => started.length === 2);
      await sleep(300);
      await stop();
      expect([started.length, ended.length]).toEqual([2, 2]);

      take(async ({ n }) => void ended.push(n));
      await eventually(() => ended.length >= 5);
      expect(ended.sort()).toEqual([1, 2, 3, 4, 5]);
    });
  });
}
