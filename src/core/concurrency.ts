// Makes a `p-limit` queue cancellable.

import type { LimitFunction } from "p-limit";

/**
 * Runs `work` when the limit has room for it. If `signal` aborts before that, the work never starts and
 * the result is `undefined` at once. Work that has started is always awaited.
 */
export function runUnlessAborted<T>(
  limit: LimitFunction,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T | undefined> {
  if (signal?.aborted) return Promise.resolve(undefined);

  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    signal?.addEventListener("abort", giveUp, { once: true });

    limit(() => {
      signal?.removeEventListener("abort", giveUp);

      return signal?.aborted ? undefined : work();
    }).then(resolve, reject);
  });
}
