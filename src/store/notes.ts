// Notes that a project has records, kept in git's directory so that they outlive `.proviso`. A note is a
// file of one line, which a person can remove.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { computeDigest } from "../core/digest.ts";
import { findRepository, type Repository } from "../git/repository.ts";

export interface NotePaths {
  /** Says that the project has an embedded store. */
  readonly store: string;
  /** Names the project's PostgreSQL database. */
  readonly database: string;
  /** Holds the project's `.proviso` if the repository has no main checkout. */
  readonly folder: string;
}

/** `undefined` outside a git repository. */
export function findNotePaths(project: string): NotePaths | undefined {
  const repository = findRepository(project);

  return repository && getNotePaths(repository);
}

/** All worktrees share the notes. */
export function getNotePaths({ commonDir, prefix }: Repository): NotePaths {
  const folder = join(commonDir, "proviso", computeDigest(prefix).slice(-16));

  return { store: `${folder}.store`, database: `${folder}.database`, folder };
}

export function hasNote(project: string): boolean {
  const paths = findNotePaths(project);

  return paths !== undefined && (existsSync(paths.store) || existsSync(paths.database));
}
