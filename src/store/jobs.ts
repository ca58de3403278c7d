// The queue of background work. Both stores implement it: SQLite with a poller, PostgreSQL with graphile-worker.
// A job is queued by `TableWriter.enqueue`, in the transaction that causes it.

import type { JsonObject } from "../core/json.ts";
import type { Lease } from "./lease.ts";

export interface Job {
  /** The name of its handler. */
  readonly task: string;
  /** If it has a `tenant`, the queue shares its slots fairly between tenants. */
  readonly payload: JsonObject;
  /** When it is due, in epoch milliseconds. The default is now. */
  readonly at?: number;
  /** PostgreSQL only. Lower goes first. */
  readonly priority?: number;
  /** PostgreSQL only. Unique in the queue, so that the job can be found there. */
  readonly key?: string;
  /** PostgreSQL only. See `forbiddenFlags`. */
  readonly flags?: readonly string[];
}

export interface Jobs {
  /**
   * Runs due jobs until `stopping`, and resolves once the running ones have ended. A job is removed when its
   * handler returns. If the handler throws or the process dies, the job runs again, so handlers must be idempotent.
   */
  take(handlers: Readonly<Record<string, HandleJob>>, options: TakeOptions): Promise<void>;
}

export type HandleJob = (payload: JsonObject, context: JobContext) => Promise<void>;

export interface JobContext {
  /** Set on a shared store, where the handler must fence every write with it. */
  readonly lease?: Lease;
  /** Aborted when the lease is lost, or the process begins to shut down. */
  readonly signal: AbortSignal;
  /** PostgreSQL only. Whether the job was handed out before. */
  readonly isRepeat?: boolean;
}

export interface JobLimits {
  readonly concurrency: number;
  /** SQLite only. PostgreSQL lowers the priority of a tenant with a long backlog instead. */
  readonly perTenant?: number;
  /** PostgreSQL only. How many connections the queue may open. */
  readonly connections?: number;
  /** PostgreSQL only. Jobs with one of these flags are left to other processes. */
  readonly forbiddenFlags?: () => Promise<string[]>;
}

export interface TakeOptions extends JobLimits {
  readonly stopping: AbortSignal;
  readonly log: Record<"info" | "error", (facts: JsonObject, message: string) => void>;
}
