import type { Job, Lease, Shared } from "../store.ts";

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

// The second test is for a try that is repeated after its answer was lost.
const take = `UPDATE asks SET taker = $2 FROM hold($3)
  WHERE id = $1 AND (taker IS NULL AND take_by > clock_timestamp() OR taker = $2) RETURNING question`;

const withdraw = `UPDATE asks SET take_by = least(take_by, clock_timestamp()), taker = coalesce(taker, '')
  WHERE id = $1 RETURNING taker = '' AS untaken`;

async function query<Row>({ database }: Shared, sql: string, ...values: unknown[]): Promise<Row | undefined> {
  return (await database.patiently(() => database.query<Row>(sql, values))).rows[0];
}

/** `job`, whose key is the ask's id, tells a process to take it. An asker that died leaves its row to a later one. */
export async function postAsk(shared: Shared, question: string, withinMs: number, job: Job): Promise<void> {
  await query(shared, post, job.key, question, withinMs, JSON.stringify([job]));
}

/** The question, for one taker at most, and only in time by the database's clock. */
export async function takeAsk(
  shared: Shared,
  id: string,
  taker: string,
  lease: Lease,
): Promise<string | undefined> {
  return (await query<{ question: string }>(shared, take, id, taker, lease.id))?.question;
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

export async function forgetAsk(shared: Shared, id: string): Promise<void> {
  await query(shared, "DELETE FROM asks WHERE id = $1", id);
}
