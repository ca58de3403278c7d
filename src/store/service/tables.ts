import type { Job } from "../store.ts";

/**
 * What a server keeps besides journals: tokens, cards, executions and the outbox. The SQL that runs here
 * keeps to what SQLite and PostgreSQL share, with `?` for parameters.
 */
export interface Tables extends Reader {
  /**
   * Runs `work` in a transaction and resolves once that is durable. Writes that arrive together share a
   * commit, and one that throws takes no other with it. `work` must wait for nothing but its own queries,
   * and may be run more than once. Whoever else writes, it is as if they took turns.
   */
  write<T>(work: (writer: Writer) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** JSON is stored as text, a time as milliseconds, and a flag as 0 or 1. */
export type Parameter = string | number | null;

export interface Reader {
  all<Row>(sql: string, parameters?: readonly Parameter[]): Promise<Row[]>;
}

export interface Writer extends Reader {
  /** How many rows changed. */
  run(sql: string, parameters?: readonly Parameter[]): Promise<number>;
  /** Queues a job if and only if the write commits. */
  enqueue(job: Job): void;
}
