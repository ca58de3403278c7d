import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";
import type { Batches } from "./table.ts";

/** How many results may wait behind a slow one, for each task that runs at once. */
const backlog = 16;

interface Task<Result> {
  readonly promise: Promise<Result>;
  /** Set once the promise is fulfilled. */
  done?: { readonly result: Result };
}

/**
 * Works on up to `concurrency` items at once, and yields the results in the items' order. It reads only a
 * little ahead, so memory does not grow with the number of items.
 */
export async function* mapInOrder<Item, Result>(
  batches: Batches<Item>,
  concurrency: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result[]> {
  const limit = pLimit(concurrency);
  const maxTasks = concurrency * backlog;
  const tasks: Task<Result>[] = [];

  function add(promise: Promise<Result>): void {
    const task: Task<Result> = { promise };

    tasks.push(task);
    promise.then(
      (result) => {
        task.done = { result };
      },
      // The error is thrown when this task is the oldest.
      () => {},
    );
  }

  /** Yields finished results, and waits for more until at most `maxLeft` tasks remain. */
  async function* drain(maxLeft: number): AsyncGenerator<Result[]> {
    do {
      if (tasks.length > maxLeft) await tasks[0]?.promise;
      // Let quick tasks finish, so that their results go out as one batch.
      await nextTurn();

      const results: Result[] = [];
      for (let done = tasks[0]?.done; done; done = tasks[0]?.done) {
        results.push(done.result);
        tasks.shift();
      }

      if (results.length > 0) yield results;
    } while (tasks.length > maxLeft);
  }

  /** Work that has begun may have cost money, so an error in reading is thrown after its results. */
  async function* readBatches(): Batches<Item> {
    try {
      yield* batches;
    } catch (error) {
      add(Promise.reject(error));
    }
  }

  try {
    for await (const items of readBatches()) {
      for (const item of items) {
        add(limit(work, item));
        if (tasks.length >= maxTasks) yield* drain(maxTasks - 1);
      }

      yield* drain(maxTasks);
    }

    yield* drain(0);
  } finally {
    // If the caller stops early, the items that are waiting must not start.
    limit.clearQueue();
  }
}
