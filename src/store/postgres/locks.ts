// Named locks on PostgreSQL.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { toFileName } from "../files.ts";
import type { Lease, Lock, LockClaim, Locks, Shared } from "../store.ts";
import type { Presence } from "./presence.ts";

interface Holder {
  readonly lease: string | null;
  /** Different each time the lock is acquired. */
  readonly token: string;
  readonly runner: string;
  readonly owner: string | null;
  readonly live: boolean;
}

const retryMs = 500;

const selectHolder = `SELECT lease, token, runner, owner,
  EXISTS (SELECT FROM leases WHERE id = lease AND expires_at > clock_timestamp()) AS live FROM locks WHERE name = $1`;

// `locks.token = excluded.token` lets a retry succeed after a lost response.
const take = `INSERT INTO locks (name, lease, token, runner, owner) SELECT $1, $2, $3, $4, $5 FROM hold($2)
  ON CONFLICT (name) DO UPDATE
  SET lease = excluded.lease, token = excluded.token, runner = excluded.runner, owner = excluded.owner
  WHERE locks.token = $6 OR locks.token = excluded.token`;

/** A lock is a row that names a lease, and is held until it is released or that lease ends. */
export function leasedLocks({ database, runner, lease }: Shared, presence: Presence): Locks {
  const query = <Row>(sql: string, ...values: unknown[]): Promise<{ rows: Row[]; changed: number }> =>
    database.retry(() => database.query<Row>(sql, values));

  /** Only the holder's own runner can tell. A copy of its folder has the presence files, but none of them is locked. */
  async function hasDied(holder: Holder): Promise<boolean> {
    return holder.lease !== null && (await presence.hasDied(holder.lease)) && holder.runner === runner();
  }

  /** Revoking waits for the holder's last write, so that the next holder sees all of them. */
  async function hasEnded(holder: Holder): Promise<boolean> {
    if (holder.lease === null) return true;

    const died = await hasDied(holder);
    if (holder.live && !died) return false;

    const { rows } = await query<{ ended: boolean }>("SELECT revoke($1, $2) AS ended", holder.lease, died);
    if (died) presence.forget(holder.lease);

    return rows[0]?.ended === true;
  }

  async function isFree(holder: Holder, claim: LockClaim | undefined): Promise<boolean> {
    if (!(await hasEnded(holder))) return false;

    return !claim || holder.owner === null || claim.hasLetGo(holder.owner, holder.runner === runner());
  }

  function createLock(name: string, token: string, own: Lease, claim: LockClaim | undefined): Lock {
    // A claimed lock remembers its last owner, who may have released it with work still unsettled.
    const letGo = claim ? "UPDATE locks SET lease = NULL" : "DELETE FROM locks";

    // A failure is not thrown, since the caller's work is over. It is retried, or the lease would keep the lock
    // held.
    async function release(): Promise<void> {
      if (!own.holds()) return;

      await query(`${letGo} WHERE name = $1 AND token = $2`, name, token).catch(
        () => void sleep(retryMs, undefined, { ref: false }).then(release),
      );
    }

    return { lease: own, release };
  }

  return {
    async acquire(text, claim) {
      const name = toFileName(text);
      const own = await lease();
      const [holder] = (await query<Holder>(selectHolder, name)).rows;
      if (holder && !(await isFree(holder, claim))) return undefined;

      const token = randomUUID();
      const lock = createLock(name, token, own, claim);

      try {
        const { changed } = await query(take, name, own.id, token, runner(), claim?.owner, holder?.token);
        return changed === 1 ? lock : undefined;
      } catch (error) {
        // The lock may have been acquired despite the error.
        void lock.release();
        throw error;
      }
    },

    async isHeld(text) {
      const [holder] = (await query<Holder>(selectHolder, toFileName(text))).rows;

      return holder?.lease != null && holder.live && !(await hasDied(holder));
    },
  };
}
