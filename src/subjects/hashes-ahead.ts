import type { Worker } from "node:worker_threads";
import type { Hashed } from "./hash-file.ts";

// About as long as a thread takes to start.
const startAfterMs = 100;

export type HashedBatch = readonly (readonly [path: string, hashed: Hashed])[];

export interface HashesAhead {
  get(path: string): Hashed | undefined;
  stop(): void;
}

/**
 * If the caller is not soon through with the files, another core hashes them from the far end.
 * The caller never waits for it, so its failure costs only speed, and is not reported.
 */
export function hashesAhead(paths: readonly string[]): HashesAhead {
  const done = new Map<string, Hashed>();
  let thread: Promise<Worker | undefined> | undefined;

  async function start(): Promise<Worker> {
    const { Worker } = await import("node:worker_threads");
    // It has no use for this process's flags, preloads and streams.
    const options = {
      workerData: paths.slice(1).reverse(),
      execArgv: [],
      env: {},
      stdout: true,
      stderr: true,
    };

    return new Worker(new URL("./hasher.js", import.meta.url), options)
      .on("error", () => {})
      .on("message", (batch: HashedBatch) => {
        for (const [path, hashed] of batch) done.set(path, hashed);
      });
  }

  function begin(): void {
    thread = start().catch(() => undefined);
  }

  const timer = paths.length > 1 ? setTimeout(begin, startAfterMs) : undefined;

  return {
    get: (path) => done.get(path),
    stop() {
      clearTimeout(timer);
      void thread?.then((started) => started?.terminate());
    },
  };
}
