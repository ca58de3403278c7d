// Takes a process's lease and keeps renewing it. Locks and jobs are held under it.

import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lease } from "../store.ts";
import { connect, type Postgres } from "./database.ts";
import { leaseLostError } from "./failure.ts";
import type { Presence } from "./presence.ts";

const renewalsPerLease = 5;

/** A process treats its lease as lost a little before the database does, so that its commands are stopped in time. */
const trustedShare = 0.9;

const take = `INSERT INTO leases VALUES ($1, $2, clock_timestamp() + $3 * INTERVAL '1 ms')
  ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at`;
const renew = `UPDATE leases SET expires_at = clock_timestamp() + $2 * INTERVAL '1 ms'
  WHERE id = $1 AND expires_at > clock_timestamp()`;

export interface OwnLease extends Lease {
  /** Ends the lease, which frees every lock and job held under it. */
  end(): Promise<void>;
}

/**
 * Only the database's clock decides when a lease expires. The process measures the time since it requested the last
 * successful renewal, so it may give up early but never late.
 */
export async function takeLease(database: Postgres, runner: string, presence: Presence): Promise<OwnLease> {
  const { leaseMs } = database;
  const id = randomUUID();
  const leave = await presence.enter(id);
  const loss = new AbortController();
  setMaxListeners(0, loss.signal);

  let age = await database
    .retry(async () => {
      const asked = stopwatch();
      await database.query(take, [id, runner, leaseMs]);
      return asked;
    })
    .catch((error: unknown) => {
      leave();
      throw error;
    });

  // A connection of its own, so that no renewal waits in line behind other work.
  const timeoutMs = Math.max(leaseMs / renewalsPerLease, 1000);
  const connection = connect(database, {
    max: 1,
    query_timeout: timeoutMs,
    connectionTimeoutMillis: timeoutMs,
  });

  function holds(): boolean {
    if (!loss.signal.aborted && age() > leaseMs * trustedShare) loss.abort(leaseLostError());

    return !loss.signal.aborted;
  }

  async function keepRenewing(): Promise<void> {
    for (let pauseMs = leaseMs / renewalsPerLease; ; ) {
      await sleep(pauseMs, undefined, { ref: false, signal: loss.signal }).catch(() => {});
      if (!holds()) return;

      const asked = stopwatch();
      const renewed = await connection.query(renew, [id, leaseMs]).catch(() => undefined);
      if (renewed?.changed === 0) loss.abort(leaseLostError());
      if (renewed && holds()) age = asked;

      pauseMs = leaseMs / (renewed ? renewalsPerLease : 10 * renewalsPerLease);
    }
  }

  const watch = setInterval(holds, (leaseMs * (1 - trustedShare)) / 2).unref();
  const over = keepRenewing().finally(() => {
    clearInterval(watch);
    return connection.close();
  });

  return {
    id,
    holds,
    lost: loss.signal,

    async end() {
      loss.abort(leaseLostError());
      // If the database cannot be told, the lease runs out by itself.
      await database.query("SELECT revoke($1, TRUE)", [id]).catch(() => {});
      await over;
      leave();
    },
  };
}

/**
 * Elapsed time by whichever clock shows more: the monotonic one stops during sleep, and the wall clock can be set
 * back.
 */
function stopwatch(): () => number {
  const [steady, wall] = [performance.now(), Date.now()];

  return () => Math.max(performance.now() - steady, Date.now() - wall);
}
