// Completes small executions in batches, with one statement for many.

import type { ExecutionCompletion, Shared } from "../shared.ts";
import type { Lease } from "../store.ts";
import { type Postgres, queryWithRetry } from "./database.ts";

interface Batch {
  readonly lease: Lease;
  readonly completions: ExecutionCompletion[];
  /** The positions, from 1, of the completions that took effect. */
  readonly done: Promise<Set<number>>;
}

const statement = { name: "complete", text: "SELECT complete_executions($1, $2, $3, $4, $5) AS places" };

/** Completions that arrive in the same tick share one statement, which the lease fences. */
export function batchCompletions(database: Postgres): Shared["completeExecution"] {
  let open: Batch | undefined;

  async function send(lease: Lease, completions: readonly ExecutionCompletion[]): Promise<Set<number>> {
    await new Promise(setImmediate);
    open = undefined;

    // None of these can hold a line break, and lines need no escaping.
    const columns = (["tenant", "id", "result"] as const).map((name) =>
      completions.map((each) => each[name]).join("\n"),
    );
    const [row] = await queryWithRetry<{ places: number[] | null }>(database, statement, [
      lease.id,
      Date.now(),
      ...columns,
    ]);

    return new Set(row?.places);
  }

  return async (lease, completion) => {
    if (open?.lease !== lease) {
      const completions: ExecutionCompletion[] = [];
      open = { lease, completions, done: send(lease, completions) };
    }

    const position = open.completions.push(completion);
    return (await open.done).has(position);
  };
}
