import type { Reader } from "../service/tables.ts";
import type { Lease } from "../store.ts";
import type { Postgres } from "./database.ts";

const jobs = "graphile_worker._private_jobs";

/** graphile-worker pauses e^attempts seconds after a failure, so the count is kept low. */
const unlock = `UPDATE ${jobs} SET locked_by = NULL, locked_at = NULL, attempts = least(attempts, 2)`;

const lapsed = `SELECT DISTINCT locked_by FROM ${jobs} WHERE locked_by IS NOT NULL
  AND NOT EXISTS (SELECT FROM leases WHERE id = locked_by AND expires_at > clock_timestamp())`;

/** Frees the jobs of leases that have run out, and gives their number. Revoking waits for the holder's last write. */
export async function freeLapsed(database: Postgres): Promise<number> {
  let freed = 0;

  for (const { locked_by } of (await database.query<{ locked_by: string }>(lapsed)).rows) {
    const { rows } = await database.query<{ ended: boolean }>("SELECT revoke($1, FALSE) AS ended", [
      locked_by,
    ]);
    if (rows[0]?.ended)
      freed += (await database.query(`${unlock} WHERE locked_by = $1`, [locked_by])).changed;
  }

  return freed;
}

/** Frees jobs that are locked in this lease's name and that it never got, or could not mark as done. */
export async function freeStrays(
  database: Postgres,
  lease: Lease,
  inHand: readonly string[],
  olderThanMs: number,
): Promise<number> {
  // graphile-worker itself frees any job after four hours.
  const { changed } = await database.query(
    `WITH kept AS (UPDATE ${jobs} SET locked_at = now()
       WHERE locked_by = $1 AND id = ANY ($2) AND locked_at < now() - INTERVAL '1 hour')
     ${unlock} WHERE locked_by = $1 AND id <> ALL ($2) AND locked_at < now() - $3 * INTERVAL '1 ms'`,
    [lease.id, inHand, olderThanMs],
  );

  return changed;
}

export async function putBack(database: Postgres, lease: Lease, job: string, pauseMs: number): Promise<void> {
  await database.query(`${unlock}, run_at = now() + $3 * INTERVAL '1 ms' WHERE locked_by = $1 AND id = $2`, [
    lease.id,
    job,
    pauseMs,
  ]);
}

/** Whether a job has been due for a while, with no worker alive. */
export async function isUnattended(reader: Reader, forMs: number): Promise<boolean> {
  const rows = await reader.all(
    `SELECT FROM ${jobs} WHERE run_at < now() - ? * INTERVAL '1 ms' AND flags IS NULL
     AND NOT EXISTS (SELECT FROM leases WHERE role = 'worker' AND expires_at > now()) LIMIT 1`,
    [forMs],
  );

  return rows.length > 0;
}
