import type { Soon } from "../execute/soon.ts";
import type { Batches } from "./table.ts";

/** How many results may wait behind a slow one, for each that runs at once. */
const backlog = 16;

interface Task<Result> {
  outcome?: { readonly result: Result } | { readonly error: unknown };
}

/** Works on up to `concurrency` items at once, and gives the results in the items' order. */
export async function* inOrder<Item, Result>(
  batches: Batches<Item>,
  concurrency: number,
  work: (item: Item) => Soon<Result>,
): AsyncGenerator<Result[]> {
  const queue: Task<Result>[] = [];
  let ready: Result[] = [];
  let running = 0;
  let onEnd = (): void => {};

  function start(item: Item): void {
    const result = work(item);

    if (result instanceof Promise) queue.push(taskOf(result));
    else if (queue.length > 0) queue.push({ outcome: { result } });
    else ready.push(result);
  }

  function taskOf(promise: Promise<Result>): Task<Result> {
    const task: Task<Result> = {};
    const end = (outcome: Task<Result>["outcome"]): void => {
      task.outcome = outcome;
      running--;
      onEnd();
    };

    running++;
    promise.then(
      (result) => end({ result }),
      (error) => end({ error }),
    );

    return task;
  }

  /** Gives the results that are due, and goes on doing so as tasks end for as long as `mustWait` holds. */
  async function* give(mustWait: () => boolean): AsyncGenerator<Result[]> {
    do {
      if (ready.length === 0 && !queue[0]?.outcome && mustWait()) {
        await new Promise<void>((resolve) => {
          onEnd = resolve;
        });
      }

      for (let head = queue[0]?.outcome; head && "result" in head; head = queue[0]?.outcome) {
        ready.push(head.result);
        queue.shift();
      }

      const head = queue[0]?.outcome;
      if (ready.length > 0) yield ready;
      ready = [];
      if (head && "error" in head) throw head.error;
    } while (mustWait());
  }

  const isFull = (): boolean => running >= concurrency || queue.length >= concurrency * backlog;

  try {
    for await (const items of batches) {
      for (const item of items) {
        start(item);
        if (isFull()) yield* give(isFull);
      }

      yield* give(isFull);
    }
  } catch (error) {
    // Work that has begun may have cost money, so its results are given even if reading fails.
    queue.push({ outcome: { error } });
  }

  yield* give(() => queue.length > 0);
}
