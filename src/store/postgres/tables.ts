// The server's tables on PostgreSQL. Writes that arrive together share one serializable transaction, which is
// retried on a conflict.

import { setTimeout as sleep } from "node:timers/promises";
import { ProvisoError, systemErrorCode } from "../../core/error.ts";
import type { Tables, TableWriter } from "../service/tables.ts";
import type { Job } from "../store.ts";
import { connect, type Postgres } from "./database.ts";
import { isTransient, toDatabaseError } from "./failure.ts";
import { createPrioritizer } from "./queue-priorities.ts";
import type { PostgresSettings } from "./settings.ts";
import { createWriter } from "./tables-writer.ts";

interface PendingWrite {
  work(writer: TableWriter): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

type TransactionResult =
  | { readonly kind: "committed"; readonly values: readonly unknown[] }
  | {
      readonly kind: "thrown";
      readonly index: number;
      readonly error: unknown;
      readonly isDuplicate?: boolean;
    }
  | { readonly kind: "clashed" | "cut" | "failed"; readonly error: unknown };

const maxWritesPerCommit = 64;
const timeoutMs = 5000;
const takingTurnsMs = 1000;
const maxConflicts = 50;

/**
 * Long enough to replace connections that died while idle. A request should fail rather than wait through an outage.
 */
const reconnectMs = 250;

// The planner prefers a full scan while a table is small, and that would conflict with every write to it.
const begin = "BEGIN ISOLATION LEVEL SERIALIZABLE; SET LOCAL enable_seqscan = off; SET LOCAL jit = off";

/** Used after a conflict. The lock precedes the snapshot, so processes take turns instead of conflicting again. */
const beginInTurn = `${begin}; LOCK TABLE turns`;

/** The server's tables. Every write is serializable, and one process makes one transaction at a time. */
export function openPostgresTables(settings: PostgresSettings): Tables {
  const reading = connect(settings, { max: 4, connectionTimeoutMillis: timeoutMs, query_timeout: timeoutMs });
  // A write may have to wait until the database ends the transaction of a paused process.
  const timeouts = { connectionTimeoutMillis: timeoutMs, query_timeout: timeoutMs + settings.leaseMs / 2 };
  const writing = connect(settings, { max: 1, ...timeouts });

  const all: Tables["all"] = (sql, parameters) =>
    reading.once(() => retryBriefly(() => createWriter(reading, []).all(sql, parameters)));
  const commit = createCommitter(writing, createPrioritizer({ all }));
  const pending: PendingWrite[] = [];
  let flushing: Promise<void> | undefined;

  async function flush(): Promise<void> {
    await new Promise(setImmediate);
    while (pending.length > 0) await commit(pending.splice(0, maxWritesPerCommit));
    flushing = undefined;
  }

  return {
    all,

    write: <T>(work: (writer: TableWriter) => Promise<T>) =>
      new Promise<T>((resolve, reject) => {
        pending.push({ work, resolve: resolve as PendingWrite["resolve"], reject });
        flushing ??= flush();
      }),

    async close() {
      await flushing;
      await Promise.all([reading.close(), writing.close()]);
    },
  };
}

async function retryBriefly<T>(work: () => Promise<T>): Promise<T> {
  for (const deadline = performance.now() + reconnectMs; ; await sleep(20)) {
    try {
      return await work();
    } catch (error) {
      if (!isTransient(error) || performance.now() > deadline) throw error;
    }
  }
}

type Prioritize = (jobs: readonly Job[]) => readonly Job[];

function createCommitter(
  database: Postgres,
  rank: Prioritize,
): (batch: readonly PendingWrite[]) => Promise<void> {
  let turnsUntil = 0;

  async function persist(batch: readonly PendingWrite[]): Promise<TransactionResult> {
    let cutAt: number | undefined;

    for (let conflicts = 0, duplicates = 0; ; ) {
      const now = performance.now();
      const ending = await tryOnce(database, now < turnsUntil ? beginInTurn : begin, batch, rank);

      // PostgreSQL may tell the loser of a race for one key that it is a duplicate. Its next try finds the winner's row.
      if (ending.kind === "thrown" && ending.isDuplicate && ++duplicates <= batch.length) continue;

      if (ending.kind === "clashed" && ++conflicts < maxConflicts)
        turnsUntil = performance.now() + takingTurnsMs;
      else if (
        ending.kind === "cut" &&
        performance.now() - (cutAt ?? Number.POSITIVE_INFINITY) < reconnectMs
      ) {
        cutAt ??= performance.now();
        await sleep(20);
      } else return ending;
    }
  }

  return async function commit(batch) {
    if (batch.length === 0) return;
    const ending = await persist(batch);

    if (ending.kind === "committed") {
      for (const [index, { resolve }] of batch.entries()) resolve(ending.values[index]);
    } else if (ending.kind !== "thrown") {
      for (const { reject } of batch) reject(toDatabaseError(ending.error, database.place));
    } else if (ending.index === 0) {
      batch[0]?.reject(ending.error);
      await commit(batch.slice(1));
    } else {
      // It may have thrown because of what the others wrote, so it runs again after they have committed.
      await commit(batch.slice(0, ending.index));
      await commit(batch.slice(ending.index));
    }
  };
}

async function tryOnce(
  database: Postgres,
  start: string,
  batch: readonly PendingWrite[],
  rank: Prioritize,
): Promise<TransactionResult> {
  const values: unknown[] = [];
  const jobs: Job[] = [];
  const faults: unknown[] = [];
  let stage = "begin" as "begin" | "work" | "queue" | "commit";

  try {
    await database.transaction(async (session) => {
      const writer = createWriter(session, jobs, faults);

      stage = "work";
      for (const { work } of batch) {
        const value = await work(writer);
        if (faults.length > 0) throw faults[0];
        values.push(value);
      }

      stage = "queue";
      if (jobs.length > 0) await writer.run("SELECT enqueue(?)", [JSON.stringify(rank(jobs))]);
      stage = "commit";
    }, start);

    return { kind: "committed", values };
  } catch (thrown) {
    const index = values.length;
    if (stage === "work" && faults.length === 0) return { kind: "thrown", index, error: thrown };

    const error = faults[0] ?? thrown;
    if (/^40(001|P01)$/.test(systemErrorCode(error) ?? "")) return { kind: "clashed", error };

    // A commit whose response was lost may have taken effect, so it is never retried.
    if (isTransient(error)) return { kind: stage === "commit" ? "failed" : "cut", error };

    return stage === "work"
      ? {
          kind: "thrown",
          index,
          error: findInputError(error) ?? toDatabaseError(error, database.place),
          isDuplicate: systemErrorCode(error) === "23505",
        }
      : { kind: "failed", error };
  }
}

function findInputError(error: unknown): ProvisoError | undefined {
  if (systemErrorCode(error) !== "54000") return undefined;

  return new ProvisoError(
    "IDENTIFIER_INVALID",
    "A name or an id is too long to be stored. Use a shorter one.",
  );
}
