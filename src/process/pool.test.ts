import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { WorkerPool } from "./pool.ts";

test("a worker is used again until it dies or has been idle too long", async () => {
  let started = 0;
  const start = () => ({
    id: ++started,
    isAlive: true,
    stop() {
      this.isAlive = false;
    },
  });
  const pool = new WorkerPool(start, 10);
  const borrow = () => pool.use(async (worker) => worker);

  const [first, second] = await Promise.all([borrow(), borrow()]);
  expect([first.id, second.id, (await borrow()).id]).toEqual([1, 2, 2]);

  second.stop();
  expect(await borrow()).toBe(first);

  await sleep(30);
  expect([first.isAlive, (await borrow()).id]).toEqual([false, 3]);
});
