import { ProvisoError } from "../../core/error.ts";
import type { Asks } from "../shared.ts";
import type { Commit } from "../store.ts";
import { commit } from "./commit.ts";
import { bindToTransaction, type Postgres, queryPatiently } from "./database.ts";

// Posting also deletes the rows of askers that died.
const post = `WITH swept AS (DELETE FROM asks WHERE take_by < clock_timestamp() - INTERVAL '5 min'),
  posted AS (
    INSERT INTO asks (id, question, take_by) VALUES ($1, $2, clock_timestamp() + $3 * INTERVAL '1 ms')
    ON CONFLICT DO NOTHING RETURNING id)
  SELECT enqueue($4) FROM posted`;

// From here on `take_by` is the taker's deadline. The second test is for a try whose answer was lost.
const take = `UPDATE asks SET taker = $2, take_by = clock_timestamp() + $4 * INTERVAL '1 ms' FROM hold($3)
  WHERE id = $1 AND (taker IS NULL AND take_by > clock_timestamp() OR taker = $2) RETURNING question`;

const withdraw = "UPDATE asks SET taker = coalesce(taker, '') WHERE id = $1 RETURNING taker = '' AS untaken";

const stillAwaited = "SELECT FROM asks WHERE id = $1 AND take_by > clock_timestamp() FOR KEY SHARE";

export function postgresAsks(database: Postgres): Asks {
  const query = async <Row>(sql: string, ...values: unknown[]): Promise<Row | undefined> =>
    (await queryPatiently<Row>(database, sql, values))[0];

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

/** Commits the answer to an ask. The ask is checked last and stays locked, so a slow commit cannot land after `forget`. */
export function commitFor(database: Postgres, id: string, changes: Commit): Promise<boolean> {
  return database.patiently((isRepeat) =>
    database.transaction(async (session) => {
      const done = await commit(bindToTransaction(database, session, isRepeat), changes);
      if ((await session.query(stillAwaited, [id])).changed === 1) return done;

      // An earlier commit for this ask, or an earlier try of this one, may have been in time.
      throw new ProvisoError(
        "RUNNER_UNAVAILABLE",
        "The run's runner took too long over this request and gave it up, maybe after recording it. " +
          "Look at the run before you send it again.",
      );
    }),
  );
}
