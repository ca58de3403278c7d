import type { Lease, Shared } from "../store.ts";

/** What a process does for its runner's runs. A command at a terminal has no role. */
export type Role = "server" | "worker";

export interface LiveRole {
  readonly role: Role;
  readonly runner: string;
}

/** It lasts as long as the lease, or until `null` takes its place. */
export async function setRole({ database }: Shared, lease: Lease, role: Role | null): Promise<void> {
  await database.patiently(() =>
    database.query("UPDATE leases SET role = $2 WHERE id = $1", [lease.id, role]),
  );
}

export async function liveRoles({ database }: Shared): Promise<readonly LiveRole[]> {
  const live =
    "SELECT DISTINCT role, runner FROM leases WHERE role IS NOT NULL AND expires_at > clock_timestamp()";

  return (await database.patiently(() => database.query<LiveRole>(live))).rows;
}

/** The key of a run's continuation, which was caused when its journal held `count` events. */
export function continuationKey(run: string, count: number, id: string): string {
  return `run ${run} ${count} ${id}`;
}

/** That count for the run's latest continuation, or `undefined` if it has none waiting or at work. */
export async function continuedFrom({ database }: Shared, run: string): Promise<number | undefined> {
  // The first test lets the index of keys pass over all the jobs that have none.
  const latest = `SELECT max(split_part(key, ' ', 3)::INTEGER) AS count FROM graphile_worker.jobs
    WHERE key IS NOT NULL AND starts_with(key, $1)`;
  const { rows } = await database.patiently(() =>
    database.query<{ count: number | null }>(latest, [`run ${run} `]),
  );

  return rows[0]?.count ?? undefined;
}
