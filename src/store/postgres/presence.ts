import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { withStoreErrors } from "../failure.ts";
import { toFileName } from "../files.ts";
import { ensureHome } from "../home.ts";
import { fileLocks } from "../sqlite/locks.ts";

/**
 * A lease's holder keeps a file locked beside its project. Processes in that same folder thus know at once
 * that it has died, where other machines must wait for the lease to run out.
 */
export interface Presence {
  /** Locks the lease's file. Resolves to a function that unlocks and removes it. */
  enter(lease: string): Promise<() => void>;
  hasDied(lease: string): Promise<boolean>;
  forget(lease: string): void;
}

export function createPresence(home: string): Presence {
  const leaseFolder = (lease: string): string => join(home, "leases", toFileName(lease));
  const forget = (lease: string): void => rmSync(leaseFolder(lease), { recursive: true, force: true });

  return {
    forget,
    hasDied: async (lease) =>
      existsSync(leaseFolder(lease)) && !(await fileLocks(leaseFolder(lease)).isHeld(lease)),

    async enter(lease) {
      const locks = fileLocks(leaseFolder(lease));
      await withStoreErrors(home, () => ensureHome(home));
      await locks.acquire(lease);

      return () => {
        locks.releaseAll();
        forget(lease);
      };
    },
  };
}
