import type { Lease } from "../store.ts";
import type { Postgres } from "./database.ts";

export interface Completion {
  readonly tenant: string;
  readonly id: string;
  /** JSON. */
  readonly result: string;
}

/** `false` unless the execution was still to be tried for the first time, and no binding waits for its verdict. */
export type Completer = (completion: Completion) => Promise<boolean>;

const statement = { name: "complete", text: "SELECT complete_executions($1, $2, $3, $4, $5) AS places" };

/** Completions that come together share one statement, which the lease fences. */
export function completerOf(database: Postgres, lease: Lease): Completer {
  let next: { readonly batch: Completion[]; readonly done: Promise<Set<number>> } | undefined;

  async function send(batch: readonly Completion[]): Promise<Set<number>> {
    await new Promise(setImmediate);
    next = undefined;

    // None of these can hold a line break, and lines need no escaping.
    const columns = (["tenant", "id", "result"] as const).map((name) =>
      batch.map((each) => each[name]).join("\n"),
    );
    const { rows } = await database.patiently(() =>
      database.query<{ places: number[] | null }>(statement, [lease.id, Date.now(), ...columns]),
    );

    return new Set(rows[0]?.places);
  }

  return async (completion) => {
    if (!next) {
      const batch: Completion[] = [];
      next = { batch, done: send(batch) };
    }

    const place = next.batch.push(completion);
    return (await next.done).has(place);
  };
}
