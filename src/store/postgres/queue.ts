import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Task } from "graphile-worker";
import pLimit from "p-limit";
import { messageOf } from "../../core/error.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Lease, Shared } from "../store.ts";
import { leaseLost } from "./failure.ts";
import { freeLapsed, freeStrays, putBack } from "./queue-holders.ts";
import { heldAheadMs, type Pool, type PoolOptions, startPool } from "./queue-pool.ts";

export interface Holding {
  readonly lease: Lease;
  /** Aborted when the lease is lost, or the process begins to shut down. */
  readonly signal: AbortSignal;
  /** Whether the job was handed out before. */
  readonly isRepeat: boolean;
}

export type Handler = (payload: JsonObject, holding: Holding) => Promise<void>;

export interface Taking extends PoolOptions {
  readonly stopping: AbortSignal;
  readonly log: Record<"info" | "error", (facts: JsonObject, message: string) => void>;
}

const restartMs = 500;
const longestSweepMs = 2000;
const pausesMs = { first: 1000, later: 5000 };

/** Of all pools in this process, since they lock jobs in one lease's name. */
const inHand = new Set<{ readonly id: string }>();

/** Takes jobs until `stopping`, through outages and lost leases. Resolves once those in hand have ended. */
export async function takeJobs(
  shared: Shared,
  handlers: Readonly<Record<string, Handler>>,
  taking: Taking,
): Promise<void> {
  const { stopping, log } = taking;
  const retiring = new Set<Promise<unknown>>();
  // This holds the limit while a new pool overlaps with one that is on its way out.
  const limit = pLimit(taking.concurrency);

  while (!stopping.aborted) {
    try {
      const lease = await shared.lease();
      const signal = AbortSignal.any([lease.lost, stopping]);
      setMaxListeners(0, signal);

      const tasks = Object.entries(handlers).map(([name, handler]) => [
        name,
        taskOf(
          shared,
          (payload, holding) => limit(() => handler(payload, holding)),
          { lease, signal },
          taking,
        ),
      ]);
      const pool = startPool(shared.database, lease, Object.fromEntries(tasks), taking);
      const reason = await tend(shared, pool, { lease, signal }, taking);

      // The next pool starts at once, since a job in hand may take hours.
      const stopped: Promise<unknown> = pool.stop().then(() => retiring.delete(stopped));
      retiring.add(stopped);
      if (!stopping.aborted) log.error({ error: reason }, "the queue is started again");
    } catch (error) {
      log.error({ error: messageOf(error) }, "the queue cannot be reached");
    }
    await sleep(restartMs, undefined, { signal: stopping }).catch(() => {});
  }

  await Promise.all(retiring);
}

type Term = Pick<Holding, "lease" | "signal">;

/** Frees the jobs that nobody works on, for as long as the pool can go on. Gives the reason why it cannot. */
async function tend(
  { database }: Shared,
  pool: Pool,
  { lease, signal }: Term,
  { log }: Taking,
): Promise<string> {
  const broken = new AbortController();
  const over = AbortSignal.any([signal, broken.signal]);
  const strayMs = Math.max(Math.min(database.leaseMs / 2, 30_000), 3 * heldAheadMs);
  void pool.broken.then((reason) => broken.abort(reason));

  async function sweep(): Promise<void> {
    const lapsed = await freeLapsed(database);
    const strays = await freeStrays(
      database,
      lease,
      [...inHand].map(({ id }) => id),
      strayMs,
    );
    if (lapsed + strays === 0) return;

    log.info({ lapsed, strays }, "jobs that nobody worked on are free again");
    pool.nudge();
  }

  let sweeping: Promise<void> | undefined;
  while (!over.aborted) {
    sweeping ??= sweep()
      .catch((error: unknown) => log.error({ error: messageOf(error) }, "jobs could not be freed"))
      .finally(() => (sweeping = undefined));
    await sleep(Math.min(database.leaseMs / 5, longestSweepMs), undefined, { signal: over }).catch(() => {});
  }

  return messageOf(over.reason);
}

function taskOf(
  { database }: Shared,
  handler: Handler,
  { lease, signal }: Term,
  { log, stopping }: Taking,
): Task {
  return async (payload, { job }) => {
    const isRepeat = job.attempts > 1;
    inHand.add(job);

    try {
      if (lease.holds()) await handler(payload as JsonObject, { lease, signal, isRepeat });

      // graphile-worker deletes a finished job, whoever holds it by then.
      if (!lease.holds()) throw leaseLost();
    } catch (error) {
      const pauseMs = stopping.aborted ? 0 : pausesMs[isRepeat ? "later" : "first"];
      if (!signal.aborted)
        log.error({ task: job.task_identifier, error: messageOf(error) }, "a job is put back");

      await putBack(database, lease, job.id, pauseMs).catch(() => {});
      throw error;
    } finally {
      inHand.delete(job);
    }
  };
}
