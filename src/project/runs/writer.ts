// The lock that lets only one process drive a run at a time.

import { ProvisoError } from "../../core/error.ts";
import { getWriterLockName } from "../../engine/live-calls.ts";
import type { Lease, Store } from "../../store/store.ts";

/**
 * Runs `work` as the run's only writer. The lock is released if the process dies. `work` must write through
 * the store that it is given, which refuses commits once the lock is lost.
 */
export async function withWriterLock<T>(
  store: Store,
  run: string,
  work: (fenced: Store, lease: Lease | undefined) => Promise<T>,
): Promise<T> {
  const lock = await store.locks.acquire(getWriterLockName(run));
  if (!lock) throw createBusyError(run);

  const { lease } = lock;

  try {
    return await work(
      lease ? { ...store, commit: (changes) => store.commit({ ...changes, lease }) } : store,
      lease,
    );
  } finally {
    await lock.release();
  }
}

export function createBusyError(run: string): ProvisoError {
  return new ProvisoError(
    "RUN_BUSY",
    `Another process is driving run ${run}. Watch it with \`proviso status --run ${run}\`, ` +
      `or stop it with \`proviso cancel --run ${run}\`.`,
  );
}

export function hasWriter(store: Store, run: string): Promise<boolean> {
  return store.locks.isHeld(getWriterLockName(run));
}
