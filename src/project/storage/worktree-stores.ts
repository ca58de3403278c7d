// Finds what linked worktrees kept apart before they shared the project's store. Every command looks, so that no
// rejection or uncertain effect is missed, or removed with its worktree. The work is in take-in.ts, loaded on demand.

import { existsSync, realpathSync } from "node:fs";
import { isCopiedToDatabase } from "../../store/moved.ts";
import { homeName, listLinkedFolders } from "../../store/project-home.ts";

export interface SeparateWorktree {
  /** The project's folder in that worktree. */
  readonly dir: string;
  readonly hasStore: boolean;
  /** Whether it was a runner of its own on a database. */
  readonly wasRunner: boolean;
}

export function listSeparateWorktrees(dir: string, home: string): SeparateWorktree[] {
  return listLinkedFolders(dir).flatMap((folder) => {
    const own = `${folder}/${homeName}`;
    const hasStore = existsSync(`${own}/proviso.db`) && !isCopiedToDatabase(own);
    const wasRunner = Boolean(process.env.PROVISO_DATABASE_URL) && existsSync(`${own}/runner`);
    const isLink = (): boolean => existsSync(home) && realpathSync(own) === realpathSync(home);

    return (hasStore || wasRunner) && !isLink() ? [{ dir: folder, hasStore, wasRunner }] : [];
  });
}
