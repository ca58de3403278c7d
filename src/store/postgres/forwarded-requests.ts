// Forwarded requests on PostgreSQL: one row of `asks` for each, which the sender polls for its reply.

import { ProvisoError } from "../../core/error.ts";
import type { ForwardedRequests } from "../shared.ts";
import type { Commit } from "../store.ts";
import { commit } from "./commit.ts";
import { bindToTransaction, type Postgres, queryWithRetry } from "./database.ts";

// Posting also deletes rows left by senders that died.
const post = `WITH swept AS (DELETE FROM asks WHERE take_by < clock_timestamp() - INTERVAL '5 min'),
  posted AS (
    INSERT INTO asks (id, question, take_by) VALUES ($1, $2, clock_timestamp() + $3 * INTERVAL '1 ms')
    ON CONFLICT DO NOTHING RETURNING id)
  SELECT enqueue($4) FROM posted`;

// From here on `take_by` is the taker's deadline. `taker = $2` lets a retry succeed after a lost response.
const take = `UPDATE asks SET taker = $2, take_by = clock_timestamp() + $4 * INTERVAL '1 ms' FROM hold($3)
  WHERE id = $1 AND (taker IS NULL AND take_by > clock_timestamp() OR taker = $2) RETURNING question`;

const withdraw = "UPDATE asks SET taker = coalesce(taker, '') WHERE id = $1 RETURNING taker = '' AS untaken";

const stillAwaited = "SELECT FROM asks WHERE id = $1 AND take_by > clock_timestamp() FOR KEY SHARE";

export function postgresForwardedRequests(database: Postgres): ForwardedRequests {
  const query = async <Row>(sql: string, ...values: unknown[]): Promise<Row | undefined> =>
    (await queryWithRetry<Row>(database, sql, values))[0];

  return {
    post: async (question, withinMs, job) =>
      void (await query(post, job.key, question, withinMs, JSON.stringify([job]))),
    take: async (id, taker, lease, forMs) =>
      (await query<{ question: string }>(take, id, taker, lease.id, forMs))?.question,
    answer: async (id, { reply, bytes }) =>
      void (await query("UPDATE asks SET reply = $2, bytes = $3 WHERE id = $1", id, reply, bytes)),
    findReply: (id) => query("SELECT reply, bytes FROM asks WHERE id = $1 AND reply IS NOT NULL", id),
    forget: async (id) => void (await query("DELETE FROM asks WHERE id = $1", id)),

    async withdraw(id) {
      const untaken = (await query<{ untaken: boolean }>(withdraw, id))?.untaken === true;
      if (untaken) await query("SELECT graphile_worker.remove_job($1)", id);

      return untaken;
    },
  };
}

/**
 * Commits on behalf of a forwarded request. Its row is checked last and stays locked, so a slow commit cannot land
 * after `forget`.
 */
export function commitForwarded(database: Postgres, id: string, changes: Commit): Promise<boolean> {
  return database.retry((isRepeat) =>
    database.transaction(async (session) => {
      const done = await commit(bindToTransaction(database, session, isRepeat), changes);
      if ((await session.query(stillAwaited, [id])).changed === 1) return done;

      // An earlier commit for this request, or an earlier try of this one, may have been in time.
      throw new ProvisoError(
        "RUNNER_UNAVAILABLE",
        "The run's runner took too long over this request and gave it up, maybe after recording it. " +
          "Look at the run before you send it again.",
      );
    }),
  );
}
