/** How many results may wait behind a slow one, for each that runs at once. */
const backlog = 16;

/** Works on up to `concurrency` items at once, and gives the results in the items' order. */
export async function* inOrder<Item, Result>(
  items: AsyncIterable<Item>,
  concurrency: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const queue: { result: Promise<Result>; isDone: boolean }[] = [];
  let running = 0;
  let onFree = (): void => {};
  let failure: { error: unknown } | undefined;

  function start(item: Item): void {
    const task = { result: work(item), isDone: false };
    const finish = (): void => {
      task.isDone = true;
      running--;
      onFree();
    };

    running++;
    queue.push(task);
    task.result.then(finish, finish);
  }

  // Work that has begun may have cost money, so its results are given even if reading fails.
  async function* untilFailure(): AsyncGenerator<Item> {
    try {
      yield* items;
    } catch (error) {
      failure = { error };
    }
  }

  for await (const item of untilFailure()) {
    start(item);

    if (running >= concurrency) {
      await new Promise<void>((resolve) => {
        onFree = resolve;
      });
    }

    while (queue[0] && (queue[0].isDone || queue.length >= concurrency * backlog)) {
      yield await queue[0].result;
      queue.shift();
    }
  }

  for (const { result } of queue) yield await result;
  if (failure) throw failure.error;
}
