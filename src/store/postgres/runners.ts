// Which servers and workers are alive, and what the queue holds for them.

import type { Runners } from "../shared.ts";
import { type Postgres, queryWithRetry } from "./database.ts";

const selectLiveRoles =
  "SELECT DISTINCT role, runner FROM leases WHERE role IS NOT NULL AND expires_at > clock_timestamp()";

// The key is `run RUN COUNT ID`. The first test lets the index of keys skip all the jobs that have none.
const selectContinuedFrom = `SELECT max(split_part(key, ' ', 3)::INTEGER) AS count FROM graphile_worker.jobs
  WHERE key IS NOT NULL AND starts_with(key, $1)`;

// Jobs with flags are continuations of runs, which a server takes itself when no worker is alive.
const selectUnattended = `SELECT FROM graphile_worker.jobs WHERE run_at < now() - $1 * INTERVAL '1 ms'
  AND flags IS NULL AND NOT EXISTS (SELECT FROM leases WHERE role = 'worker' AND expires_at > now()) LIMIT 1`;

export function postgresRunners(database: Postgres): Runners {
  const query = <Row>(sql: string, ...values: unknown[]): Promise<Row[]> =>
    queryWithRetry(database, sql, values);

  return {
    setRole: async (lease, role) =>
      void (await query("UPDATE leases SET role = $2 WHERE id = $1", lease.id, role)),
    listLiveRoles: () => query(selectLiveRoles),
    findContinuation: async (run) =>
      (await query<{ count: number | null }>(selectContinuedFrom, `run ${run} `))[0]?.count ?? undefined,
    isQueueUnattended: async (forMs) => (await query(selectUnattended, forMs)).length > 0,
  };
}
