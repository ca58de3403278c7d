// All worktrees of a repository share one store. This finds its folder, and tells the worktrees apart.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { findRepository, type Repository, readText } from "../git/repository.ts";
import {
  findLinkedTop,
  findMainTop,
  getWorktreeName,
  isBare,
  isSameRepository,
  listLinkedTops,
} from "../git/worktrees.ts";
import { toStoreError } from "./failure.ts";
import { ensureRandomName } from "./files.ts";
import { ensureHome } from "./home.ts";
import { getNotePaths } from "./notes.ts";

export const homeName = ".proviso";

/** The folder of the project's store: `.proviso` in the main checkout, or in git's directory if there is none. */
export function findHome(dir: string): string {
  const repository = findRepository(dir);
  if (!repository) return join(dir, homeName);

  const inGit = join(getNotePaths(repository).folder, homeName);
  if (isBare(repository) || existsSync(join(inGit, "proviso.db"))) return inGit;

  const main = getWorktreeName(repository) === undefined ? dir : findMainFolder(repository);

  return main === undefined ? inGit : join(main, homeName);
}

/**
 * The id of the linked worktree that the project's folder is in, or `undefined` in the main checkout. It is git's
 * name for the worktree and a random part, since git reuses names. Before the first run, that part is empty.
 */
export function findWorktreeId(dir: string): string | undefined {
  const name = findWorktreeName(dir);

  return name && `${name}#${readText(getIdPath(dir, name))?.split("\n")[0] ?? ""}`;
}

/** As `findWorktreeId`, but creates the random part if there is none. */
export function ensureWorktreeId(dir: string): string | undefined {
  const name = findWorktreeName(dir);
  if (name === undefined) return undefined;

  try {
    ensureHome(join(dir, homeName));
    return `${name}#${ensureRandomName(getIdPath(dir, name))}`;
  } catch (error) {
    throw toStoreError(error, join(dir, homeName));
  }
}

/** Git's name for the worktree with this id. */
export function formatWorktreeId(id: string): string {
  return id.slice(0, id.lastIndexOf("#"));
}

/** The project's folder in the worktree with this id, as seen from `dir`. `undefined` if that worktree is gone. */
export function findWorktreeFolder(dir: string, id: string | undefined): string | undefined {
  if (findWorktreeId(dir) === id) return dir;

  const repository = findRepository(dir);
  if (!repository) return undefined;

  const top = id && findLinkedTop(repository, formatWorktreeId(id));
  const folder = id === undefined ? findMainFolder(repository) : top && join(top, repository.prefix);

  return folder && existsSync(folder) && findWorktreeId(folder) === id ? folder : undefined;
}

/** The project's folder in each linked worktree. A branch that lacks the project has no such folder. */
export function listLinkedFolders(dir: string): string[] {
  const repository = findRepository(dir);

  if (!repository) return [];

  // Git does not list a worktree that was moved by hand.
  const own = getWorktreeName(repository) === undefined ? [] : [repository.top];

  return Array.from(new Set([...own, ...listLinkedTops(repository)]), (top) => join(top, repository.prefix));
}

function findWorktreeName(dir: string): string | undefined {
  const repository = findRepository(dir);

  return repository && getWorktreeName(repository);
}

/** The name is part of the path, so that a `.proviso` that was copied or linked does not pass on its id. */
function getIdPath(dir: string, name: string): string {
  return join(dir, homeName, `worktree-${name}`);
}

/** Where git does not record the main checkout, the note of its store does. */
function findMainFolder(repository: Repository): string | undefined {
  const top = findMainTop(repository);
  if (top !== undefined) return join(top, repository.prefix);

  const noted = isBare(repository) ? undefined : readText(getNotePaths(repository).store);

  return noted && isSameRepository(findRepository(dirname(noted)), repository) ? dirname(noted) : undefined;
}
