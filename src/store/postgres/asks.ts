import { ProvisoError } from "../../core/error.ts";
import type { Commit, Job, Lease, Shared } from "../store.ts";
import { commit } from "./commit.ts";
import type { Postgres } from "./database.ts";

/** What the asked process said: JSON, and bytes if the answer is bytes. */
export interface AskReply {
  readonly reply: string;
  readonly bytes: Uint8Array | null;
}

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

async function query<Row>({ database }: Shared, sql: string, ...values: unknown[]): Promise<Row | undefined> {
  return (await database.patiently(() => database.query<Row>(sql, values))).rows[0];
}

/** `job`, whose key is the ask's id, tells a process to take it. An asker that died leaves its row to a later one. */
export async function postAsk(shared: Shared, question: string, withinMs: number, job: Job): Promise<void> {
  await query(shared, post, job.key, question, withinMs, JSON.stringify([job]));
}

/** The question, for one taker at most, and only in time by the database's clock. It may then record for `forMs`. */
export async function takeAsk(
  shared: Shared,
  id: string,
  taker: string,
  lease: Lease,
  forMs: number,
): Promise<string | undefined> {
  return (await query<{ question: string }>(shared, take, id, taker, lease.id, forMs))?.question;
}

/** The ask is looked at last and stays locked, so a commit that was slow cannot land after `forgetAsk`. */
export function commitFor(database: Postgres, id: string, changes: Commit): Promise<boolean> {
  return database.patiently((isRepeat) =>
    database.transaction(async (session) => {
      const inside: Postgres = {
        ...database,
        ...session,
        transaction: (work) => work(session),
        patiently: (work) => work(isRepeat),
      };
      const done = await commit(inside, changes);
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

export async function answerAsk(shared: Shared, id: string, { reply, bytes }: AskReply): Promise<void> {
  await query(shared, "UPDATE asks SET reply = $2, bytes = $3 WHERE id = $1", id, reply, bytes);
}

export function replyTo(shared: Shared, id: string): Promise<AskReply | undefined> {
  return query(shared, "SELECT reply, bytes FROM asks WHERE id = $1 AND reply IS NOT NULL", id);
}

/** True if nobody has taken the ask. Then nobody ever will. */
export async function withdrawAsk(shared: Shared, id: string): Promise<boolean> {
  const untaken = (await query<{ untaken: boolean }>(shared, withdraw, id))?.untaken === true;
  if (untaken) await query(shared, "SELECT graphile_worker.remove_job($1)", id);

  return untaken;
}

/** Once this has resolved, nothing more is recorded for the ask. */
export async function forgetAsk(shared: Shared, id: string): Promise<void> {
  await query(shared, "DELETE FROM asks WHERE id = $1", id);
}
