import pLimit from "p-limit";

/** Runs a provider's requests one at a time, and lets each be cancelled. */
export interface RequestQueue {
  /**
   * Runs `work` after all earlier work. Resolves to `undefined` as soon as `signal` aborts or the queue
   * closes.
   */
  take<T>(work: (stop: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T | undefined>;
  /** Aborts all work, and waits for the running task to return. */
  close(): Promise<void>;
}

export function createRequestQueue(): RequestQueue {
  const open = new Set<() => void>();
  const oneAtATime = pLimit(1);
  let closed = false;

  return {
    take(work, signal) {
      if (closed || signal?.aborted) return Promise.resolve(undefined);

      return new Promise((resolve, reject) => {
        const stop = new AbortController();
        const abort = (): void => {
          stop.abort();
          resolve(undefined);
        };

        open.add(abort);
        signal?.addEventListener("abort", abort);

        oneAtATime(() => (stop.signal.aborted ? undefined : work(stop.signal)))
          .then(resolve, reject)
          .finally(() => {
            open.delete(abort);
            signal?.removeEventListener("abort", abort);
          });
      });
    },

    async close() {
      closed = true;
      for (const abort of open) abort();
      await oneAtATime(() => {});
    },
  };
}
