import { EventEmitter } from "node:events";
import type { RunnerOptions, TaskList, WorkerEvents, WorkerPool } from "graphile-worker";
import pg from "pg";
import type { Lease } from "../store.ts";
import { poolOf } from "./database.ts";
import { loadQueue, queueSchema } from "./queue-library.ts";
import type { Settings } from "./settings.ts";

export interface PoolOptions {
  readonly concurrency: number;
  /** How many connections it may open, one of which only listens. */
  readonly connections?: number;
  /** Jobs with one of these flags are left to others. */
  readonly forbiddenFlags?: RunnerOptions["forbiddenFlags"];
}

export interface Pool {
  /** Resolves to the reason once it can no longer be relied on to fetch jobs. */
  readonly broken: Promise<string>;
  nudge(): void;
  /** Resolves once its jobs in hand have ended. */
  stop(): Promise<void>;
}

/** A job that was fetched ahead goes back after this long, so that it waits behind no slow one. */
export const heldAheadMs = 1000;

// Nothing reads the four times of a job, and parsing them takes as long as judging a small execution.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.TIMESTAMPTZ, String);

export function queueOptionsOf({ concurrency, forbiddenFlags }: PoolOptions): RunnerOptions {
  // Fetching ahead ignores flags.
  const localQueue = { size: forbiddenFlags ? -1 : concurrency, ttl: heldAheadMs };

  return {
    concurrency,
    forbiddenFlags,
    schema: queueSchema,
    noHandleSignals: true,
    pollInterval: 500,
    preset: { worker: { localQueue, completeJobBatchDelay: 5, failJobBatchDelay: 5 } },
  };
}

/** One pool of graphile-worker's, whose jobs are locked in the lease's name. */
export function startPool(settings: Settings, lease: Lease, tasks: TaskList, options: PoolOptions): Pool {
  const { Logger, runTaskList } = loadQueue();
  const pgPool = poolOf(settings, {
    max: options.connections ?? 4,
    query_timeout: Math.max(settings.leaseMs / 2, 5000),
    types,
  });
  const events = new EventEmitter() as WorkerEvents;

  let fail = (_reason: string): void => {};
  const broken = new Promise<string>((resolve) => {
    fail = resolve;
  });

  // After some failures a pool shuts itself down, and after others it runs on and never fetches again.
  const logger = new Logger(() => (level, message, meta) => {
    if (level === "error" && !meta?.failure) fail(message);
  });
  events.on("worker:getJob:error", ({ error }) => fail(String(error)));
  events.on("pool:gracefulShutdown", ({ message }) => fail(message));
  events.on("localQueue:init", ({ localQueue }) => watchBackgroundOf(localQueue));
  events.on("pool:create", ({ workerPool }) =>
    Object.assign(workerPool, { id: lease.id, ...quietShutdownsOf(workerPool) }),
  );

  const pool = runTaskList({ ...queueOptionsOf(options), logger, events }, tasks, releasingOnce(pgPool));
  const ended = pool.promise.catch(() => {});

  return {
    broken,
    nudge: () => void (pool._active && pool.nudge(options.concurrency)),

    async stop() {
      if (!pool._shuttingDown) void pool.gracefulShutdown();
      await ended;
      pgPool.end().catch(() => {});
    },
  };
}

/**
 * A pool that has lost its database shuts itself down, fails at that too, and catches nothing, which would end
 * the process. What it could not record is found by the next sweep.
 */
function quietShutdownsOf(pool: WorkerPool): Pick<WorkerPool, "gracefulShutdown" | "forcefulShutdown"> {
  const [graceful, forceful] = [pool.gracefulShutdown.bind(pool), pool.forcefulShutdown.bind(pool)];

  return {
    gracefulShutdown: (message) => Promise.resolve(graceful(message)).catch(() => {}),
    forcefulShutdown: (message) => Promise.resolve(forceful(message)).catch(() => ({ forceFailedJobs: [] })),
  };
}

/** A listener whose connection breaks during a shutdown gives it back twice, which would end the process too. */
function releasingOnce(pool: pg.Pool): pg.Pool {
  const connect = pool.connect.bind(pool);

  function connectFor(take: Parameters<typeof connect>[0]): void {
    connect((error, client, release) => {
      const unspent = [release];
      take(error, client, () => unspent.pop()?.());
    });
  }

  return Object.assign(pool, {
    connect: (take?: Parameters<typeof connect>[0]) => (take ? connectFor(take) : connect()),
  });
}

/** At its shutdown the local queue starts giving jobs back and then drops that promise, which may yet fail. */
function watchBackgroundOf(localQueue: object): void {
  const queue = localQueue as { background(work: Promise<void>): void };
  const background = queue.background.bind(queue);

  queue.background = (work) => {
    work.catch(() => {});
    background(work);
  };
}
