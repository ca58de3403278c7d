import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileNameOf } from "../files.ts";
import type { Claim, Lease, Lock, Locks, Shared } from "../store.ts";
import type { Presence } from "./presence.ts";

interface Holder {
  readonly lease: string | null;
  /** Tells one taking of the lock from the next. */
  readonly token: string;
  readonly runner: string;
  readonly owner: string | null;
  readonly live: boolean;
}

const retryMs = 500;

const holderOf = `SELECT lease, token, runner, owner,
  EXISTS (SELECT FROM leases WHERE id = lease AND expires_at > clock_timestamp()) AS live FROM locks WHERE name = $1`;

// The second test is for a try that is repeated after its answer was lost.
const take = `INSERT INTO locks (name, lease, token, runner, owner) SELECT $1, $2, $3, $4, $5 FROM hold($2)
  ON CONFLICT (name) DO UPDATE
  SET lease = excluded.lease, token = excluded.token, runner = excluded.runner, owner = excluded.owner
  WHERE locks.token = $6 OR locks.token = excluded.token`;

/** A lock is a row that names a lease, and is held for as long as that is. */
export function leasedLocks({ database, runner, lease }: Shared, presence: Presence): Locks {
  const query = <Row>(sql: string, ...values: unknown[]): Promise<{ rows: Row[]; changed: number }> =>
    database.patiently(() => database.query<Row>(sql, values));

  /** A copy of a folder has its leases' files and none of their locks, so only the holder's own runner can tell. */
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

  async function isFree(holder: Holder, claim: Claim | undefined): Promise<boolean> {
    if (!(await hasEnded(holder))) return false;

    return !claim || holder.owner === null || claim.hasLetGo(holder.owner, holder.runner === runner());
  }

  function lockOf(name: string, token: string, own: Lease, claim: Claim | undefined): Lock {
    // A claimed lock keeps its last owner, who may have let go of it without settling its work.
    const letGo = claim ? "UPDATE locks SET lease = NULL" : "DELETE FROM locks";

    // The work under the lock is over either way, so a failure is not the caller's. But the lease would keep the lock.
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
      const name = fileNameOf(text);
      const own = await lease();
      const [holder] = (await query<Holder>(holderOf, name)).rows;
      if (holder && !(await isFree(holder, claim))) return undefined;

      const token = randomUUID();
      const lock = lockOf(name, token, own, claim);

      try {
        const { changed } = await query(take, name, own.id, token, runner(), claim?.owner, holder?.token);
        return changed === 1 ? lock : undefined;
      } catch (error) {
        // It may have been taken all the same.
        void lock.release();
        throw error;
      }
    },

    async isHeld(text) {
      const [holder] = (await query<Holder>(holderOf, fileNameOf(text))).rows;

      return holder?.lease != null && holder.live && !(await hasDied(holder));
    },
  };
}
