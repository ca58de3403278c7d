// The shared store's queue, on graphile-worker's public API. It adds what the library lacks: a job is held under
// the process's lease, so the jobs of a dead or paused process are free again when that runs out.

import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Task } from "graphile-worker";
import pLimit, { type LimitFunction } from "p-limit";
import { errorMessage } from "../../core/error.ts";
import type { JsonObject } from "../../core/json.ts";
import { waitAtMost } from "../../core/wait-at-most.ts";
import type { HandleJob, Jobs, TakeOptions } from "../jobs.ts";
import type { Lease, Shared } from "../store.ts";
import type { Postgres } from "./database.ts";
import { leaseLostError } from "./failure.ts";
import { loadQueue } from "./queue-library.ts";
import { type QueuePool, startPool } from "./queue-pool.ts";

const restartMs = 500;
const longestSweepMs = 2000;

/** Format 1 locked jobs in the name of the lease itself, so a holder that is not a known pool is taken for a lease. */
const selectLapsedHolders = `
  SELECT id, lease FROM (
    SELECT id, lease FROM queue_pools
    UNION SELECT locked_by, locked_by FROM graphile_worker.jobs
      WHERE locked_by IS NOT NULL AND locked_by NOT IN (SELECT id FROM queue_pools)) AS holder
  WHERE NOT EXISTS (SELECT FROM leases WHERE id = holder.lease AND expires_at > clock_timestamp())`;

/** graphile-worker waits e^attempts seconds after a failure. Keeping the count low keeps that to a few seconds. */
const capBackoff = `SELECT FROM graphile_worker.reschedule_jobs(
  ARRAY(SELECT id FROM graphile_worker.jobs WHERE attempts > 1 AND locked_by IS NULL), attempts := 1)`;

export function postgresJobs(shared: Shared): Jobs {
  return {
    async take(handlers, options) {
      const { stopping, log } = options;
      const retiring = new Set<Promise<unknown>>();
      // One limit for all pools, because a new pool overlaps with one that still finishes its jobs.
      const limit = pLimit(options.concurrency);

      while (!stopping.aborted) {
        try {
          // Loading blocks the process, so it comes before the lease starts to run.
          loadQueue();
          const worker = new LeasedWorker(shared.database, await shared.lease(), handlers, limit, options);
          const reason = await worker.sweepUntilOver();

          // The next pool starts at once, since a running job may take hours.
          const retired: Promise<unknown> = worker.retire().then(() => retiring.delete(retired));
          retiring.add(retired);
          if (!stopping.aborted) log.error({ error: reason }, "the queue is started again");
        } catch (error) {
          log.error({ error: errorMessage(error) }, "the queue cannot be reached");
        }
        await sleep(restartMs, undefined, { signal: stopping }).catch(() => {});
      }

      await Promise.all(retiring);
    },
  };
}

/** One pool under one lease. It is over at the first database failure, the loss of the lease, or shutdown. */
class LeasedWorker {
  readonly #pool: QueuePool;
  readonly #signal: AbortSignal;
  readonly #sweepMs: number;
  readonly #runningIds = new Set<string>();
  #isRetired = false;

  constructor(
    private readonly database: Postgres,
    private readonly lease: Lease,
    handlers: Readonly<Record<string, HandleJob>>,
    private readonly limit: LimitFunction,
    private readonly options: TakeOptions,
  ) {
    const tasks = Object.entries(handlers).map(([name, handle]) => [name, this.#toTask(handle)]);

    this.#signal = AbortSignal.any([lease.lost, options.stopping]);
    setMaxListeners(0, this.#signal);
    this.#sweepMs = Math.min(database.leaseMs / 5, longestSweepMs);
    this.#pool = startPool(database, lease, Object.fromEntries(tasks), options);
  }

  /** Keeps freeing the jobs of lapsed leases, and resolves to the reason why this pool is over. */
  async sweepUntilOver(): Promise<string> {
    const over = AbortSignal.any([this.#signal, this.#pool.failed]);
    let sweeping: Promise<void> | undefined;

    while (!over.aborted) {
      // Not awaited, so that a query that hangs does not delay the end.
      sweeping ??= this.#sweep()
        .catch((error: unknown) => this.#logSweepFailure(error))
        .finally(() => (sweeping = undefined));
      await sleep(this.#sweepMs, undefined, { signal: over }).catch(() => {});
    }

    return errorMessage(over.reason);
  }

  /** Lets the running jobs finish, and meanwhile frees every other job that is locked in the pool's name. */
  async retire(): Promise<void> {
    this.#isRetired = true;
    const stopped = this.#pool.stop();

    while (this.lease.holds()) {
      const hasStopped = await waitAtMost(this.#sweepMs, stopped);

      try {
        await this.#release(this.#pool.id, [...this.#runningIds]);
        if (hasStopped) return;
      } catch (error) {
        this.#logSweepFailure(error);
        if (hasStopped && this.options.stopping.aborted) return;
        await sleep(restartMs);
      }
    }

    await stopped;
  }

  async #sweep(): Promise<void> {
    const { database } = this;

    for (const { id, lease } of (await database.query<{ id: string; lease: string }>(selectLapsedHolders))
      .rows) {
      // Revoking waits for the holder's last write, so the next taker sees all of them.
      const { rows } = await database.query<{ ended: boolean }>("SELECT revoke($1, FALSE) AS ended", [lease]);
      if (rows[0]?.ended) await this.#release(id, []);
    }
    await database.query(capBackoff);
  }

  async #release(pool: string, except: readonly string[]): Promise<void> {
    const sql = "SELECT release_jobs($1, $2, $3) AS freed";
    const { rows } = await this.database.query<{ freed: number }>(sql, [this.lease.id, pool, except]);

    if (rows[0]?.freed) this.options.log.info(rows[0], "jobs that nobody worked on are free again");
  }

  #logSweepFailure(error: unknown): void {
    this.options.log.error({ error: errorMessage(error) }, "jobs could not be freed");
  }

  #toTask(handle: HandleJob): Task {
    return async (payload, { job }) => {
      // `retire` may already have given this job to another process.
      if (this.#isRetired) throw new Error("The pool has stopped.");

      const { lease } = this;
      const context = { lease, signal: this.#signal, isRepeat: job.attempts > 1 };
      this.#runningIds.add(job.id);

      try {
        await this.limit(() => (lease.holds() ? handle(payload as JsonObject, context) : undefined));

        // graphile-worker deletes a finished job, whoever holds it by then.
        if (!lease.holds()) throw leaseLostError();
      } catch (error) {
        if (!context.signal.aborted)
          this.options.log.error(
            { task: job.task_identifier, error: errorMessage(error) },
            "a job is put back",
          );
        throw error;
      } finally {
        this.#runningIds.delete(job.id);
      }
    };
  }
}
