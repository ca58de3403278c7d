import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { guarded } from "../failure.ts";
import { fileNameOf } from "../files.ts";
import { ensureHome } from "../home.ts";
import { fileLocks } from "../sqlite/locks.ts";

/**
 * A lease's holder keeps a file locked beside its project. Processes in that same folder thus know at once
 * that it has died, where other machines must wait for the lease to run out.
 */
export interface Presence {
  /** Resolves to the way to leave. */
  enter(lease: string): Promise<() => void>;
  hasDied(lease: string): Promise<boolean>;
  forget(lease: string): void;
}

export function presenceIn(home: string): Presence {
  const folderOf = (lease: string): string => join(home, "leases", fileNameOf(lease));
  const forget = (lease: string): void => rmSync(folderOf(lease), { recursive: true, force: true });

  return {
    forget,
    hasDied: async (lease) =>
      existsSync(folderOf(lease)) && !(await fileLocks(folderOf(lease)).isHeld(lease)),

    async enter(lease) {
      const locks = fileLocks(folderOf(lease));
      await guarded(home, () => ensureHome(home));
      await locks.acquire(lease);

      return () => {
        locks.releaseAll();
        forget(lease);
      };
    },
  };
}
