// What a store offers only when several machines share it. PostgreSQL implements it.

import type { Job } from "./jobs.ts";
import type { Postgres } from "./postgres/database.ts";
import type { Lease } from "./store.ts";

export interface Shared {
  /** For code inside `store` alone. */
  readonly database: Postgres;
  /** Names the database in messages, without credentials. */
  readonly place: string;
  readonly runners: Runners;
  readonly asks: Asks;
  /** Names this machine's copy of the project. No other copy has that name. */
  runner(): string;
  /** This process's lease, which is a new one once the last was lost. */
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

/** Requests that one process passes to a process of another runner, through the database. */
export interface Asks {
  /** `job`, whose key is the ask's id, tells a process to take it within `withinMs`. */
  post(question: string, withinMs: number, job: Job): Promise<void>;
  /** Gives the question to at most one taker, and only in time. The taker may then commit for `forMs`. */
  take(id: string, taker: string, lease: Lease, forMs: number): Promise<string | undefined>;
  answer(id: string, reply: AskReply): Promise<void>;
  findReply(id: string): Promise<AskReply | undefined>;
  /** `true` if nobody has taken the ask. Then nobody ever will. */
  withdraw(id: string): Promise<boolean>;
  /** Once this has resolved, nothing more is committed for the ask. */
  forget(id: string): Promise<void>;
}

/** JSON, and bytes if the answer is bytes. */
export interface AskReply {
  readonly reply: string;
  readonly bytes: Uint8Array | null;
}
