// What a store offers only when several machines share it. PostgreSQL implements it.

import type { Job } from "./jobs.ts";
import type { Lease } from "./lease.ts";
import type { Postgres } from "./postgres/database.ts";

export interface Shared {
  /** Only for code inside `store`. */
  readonly database: Postgres;
  /** Names the database in messages, without credentials. */
  readonly place: string;
  readonly runners: Runners;
  readonly forwardedRequests: ForwardedRequests;
  /** The unique name of this machine's copy of the project. */
  runner(): string;
  /** This process's lease. If the last one was lost, a new one is taken. */
  lease(): Promise<Lease>;
  /**
   * Takes an execution from `pending` to `completed` in one batched statement. Resolves to `false`, and changes
   * nothing, if the execution has been tried before or a binding waits for its verdict.
   */
  completeExecution(lease: Lease, completion: ExecutionCompletion): Promise<boolean>;
}

export interface ExecutionCompletion {
  readonly tenant: string;
  readonly id: string;
  /** JSON. */
  readonly result: string;
}

/** What a process does for its runner's runs. A command at a terminal has no role. */
export type RunnerRole = "server" | "worker";

export interface Runners {
  /** The role lasts as long as the lease, or until it is set to `null`. */
  setRole(lease: Lease, role: RunnerRole | null): Promise<void>;
  listLiveRoles(): Promise<readonly { readonly role: RunnerRole; readonly runner: string }[]>;
  /** How many events the run had when its latest continuation was queued. `undefined` if none waits or runs. */
  findContinuation(run: string): Promise<number | undefined>;
  /** Whether a job has been due for this long while no worker is alive. */
  isQueueUnattended(forMs: number): Promise<boolean>;
}

/** Requests about a run that a server forwards, through the database, to a process of the run's own runner. */
export interface ForwardedRequests {
  /** Stores a request and queues `job`, whose key is the request's id. It must be taken within `withinMs`. */
  post(question: string, withinMs: number, job: Job): Promise<void>;
  /** Gives the request to at most one taker, and only before its deadline. The taker may then commit for `forMs`. */
  take(id: string, taker: string, lease: Lease, forMs: number): Promise<string | undefined>;
  answer(id: string, reply: ForwardedReply): Promise<void>;
  findReply(id: string): Promise<ForwardedReply | undefined>;
  /** Cancels the request. `true` if nobody had taken it, and then nobody ever will. */
  withdraw(id: string): Promise<boolean>;
  /** Deletes the request. Once this has resolved, nothing more is committed for it. */
  forget(id: string): Promise<void>;
}

/** `reply` is JSON. `bytes` is set if the answer is binary. */
export interface ForwardedReply {
  readonly reply: string;
  readonly bytes: Uint8Array | null;
}
