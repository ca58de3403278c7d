// Notes that a project has records, kept in git's directory so that they outlive `.proviso`. A note is a
// file of one line, which a person can remove.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../core/digest.ts";
import { findRepository } from "../git/repository.ts";

export interface NotePaths {
  /** Says that the project has an embedded store. Each worktree has its own. */
  readonly store: string;
  /** Names the project's PostgreSQL database, for all worktrees. */
  readonly database: string;
}

/** `undefined` outside a git repository. */
export function findNotePaths(project: string): NotePaths | undefined {
  const repository = findRepository(project);
  if (!repository) return undefined;

  const name = digestOf(repository.prefix).slice(-16);

  return {
    store: join(repository.gitDir, "proviso", `${name}.store`),
    database: join(repository.commonDir, "proviso", `${name}.database`),
  };
}

export function hasNote(project: string): boolean {
  const paths = findNotePaths(project);

  return paths !== undefined && (existsSync(paths.store) || existsSync(paths.database));
}
