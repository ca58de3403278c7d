// Opens a project's store. Small marker files ("notes") record that a store exists and where, so that a
// deleted store or an unset PROVISO_DATABASE_URL is an error instead of a fresh start.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Actor, parseActorKind } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";
import { readText } from "../../git/repository.ts";
import { isStrandedWorktree } from "../../git/worktrees.ts";
import { projectJournal } from "../../journal/row.ts";
import { ifPossible, privateFile } from "../../store/files.ts";
import { protectFromGitClean } from "../../store/git-clean.ts";
import { ensureHome, makePrivate } from "../../store/home.ts";
import { isCopiedToDatabase, movePath, readMove } from "../../store/moved.ts";
import { findNotePaths } from "../../store/notes.ts";
import { openStore } from "../../store/open.ts";
import { homeName } from "../../store/project-home.ts";
import type { Store } from "../../store/store.ts";
import { listSeparateWorktrees, type SeparateWorktree } from "./worktree-stores.ts";

/** A project's folder in one worktree, and the folder of the store that all its worktrees share. */
export interface ProjectFolders {
  readonly dir: string;
  readonly home: string;
}

export interface StoreRequest extends ProjectFolders {
  readonly actor: Actor;
  readonly create: boolean;
  /** Called before a lost store is replaced by a new one. */
  warn(message: string): unknown;
}

/** Evidence that the project's records are in PostgreSQL: the database, and the files that point to it. */
interface DatabaseClaim {
  readonly place: string;
  readonly files: readonly string[];
}

/** `undefined` if the project never had a store and `create` is false. */
export async function openProjectStore(request: StoreRequest): Promise<Store | undefined> {
  const { dir, home, create } = request;
  const isShared = Boolean(process.env.PROVISO_DATABASE_URL);
  // Notes are read before the store is opened and written after. Otherwise a first run in another process
  // could look like a lost store.
  const storeNote = findNotePaths(dir)?.store;
  const wasNoted = storeNote !== undefined && existsSync(storeNote);
  const claim = findDatabaseClaim(request);
  if (claim && !isShared && !hasEmbeddedStore(home)) throw createMissingUrlError(claim);

  let store = await openStore(home, process.env, { create: false });
  if (!store) {
    // An empty database beside an embedded store is not a loss, because `store copy` has not run yet.
    const isLost =
      (wasNoted || claim !== undefined || isStrandedWorktree(dir)) && !(isShared && hasEmbeddedStore(home));
    if (isLost) await acceptLoss(request, claim);
    if (create) store = await openStore(home, process.env, { create });
  }

  const separate = listSeparateWorktrees(dir, home);
  if (separate.length > 0) store = await takeIn(request, store, separate);

  if (store && !isShared && storeNote && !wasNoted) writeNote(storeNote, home);
  await maintainHomes(request, create);

  return store && claim && !isShared ? refusePermissions(store, claim) : store;
}

/**
 * Takes worktrees' records into the database if the project already uses it. Otherwise they go into the embedded
 * store, from where `store copy` brings them along. Returns the store to use, which may be new.
 */
async function takeIn(
  request: StoreRequest,
  store: Store | undefined,
  separate: readonly SeparateWorktree[],
): Promise<Store | undefined> {
  const { home } = request;
  const { takeInWorktrees } = await import("./take-in.ts");
  const isShared = Boolean(process.env.PROVISO_DATABASE_URL);

  try {
    if (findDatabaseClaim(request) || readMove(home)) {
      if (store?.shared && (await store.head(projectJournal)))
        await takeInWorktrees(request, store, separate);
    } else if (separate.some(({ hasStore }) => hasStore)) {
      const embedded = (await openStore(
        home,
        { ...process.env, PROVISO_DATABASE_URL: "" },
        { create: true },
      )) as Store;
      await maintainHomes(request, true);
      await takeInWorktrees(request, embedded, separate).finally(() => embedded.close());
    }
  } catch (error) {
    await store?.close();
    throw error;
  }

  return store ?? (isShared ? undefined : openStore(home, process.env, { create: false }));
}

/**
 * Lets an embedded store finish its runs after the project moved to a database. It may not authorize
 * anything, because it lacks the later decisions.
 */
function refusePermissions(store: Store, claim: DatabaseClaim): Store {
  return {
    ...store,
    demandCurrent() {
      throw createMissingUrlError(claim);
    },
  };
}

/**
 * Records that this folder uses a database, so that a shell without PROVISO_DATABASE_URL does not create a
 * second store.
 */
export async function noteDatabase(folders: ProjectFolders, place: string): Promise<void> {
  const { dir, home } = folders;
  const inGit = findNotePaths(dir)?.database;
  if (inGit) writeNote(inGit, place);
  // A copied store has its own marker, which the user may remove to go back to it.
  if (readMove(home)) return;

  ifPossible(() => ensureHome(home));
  writeNote(getLocalNotePath(home), place);
  await maintainHomes(folders, false);
}

function getLocalNotePath(home: string): string {
  return join(home, "database");
}

function hasEmbeddedStore(home: string): boolean {
  return existsSync(join(home, "proviso.db"));
}

/**
 * Looks for signs that the project uses PostgreSQL. If there is an embedded store, the note in git's directory does
 * not count, so that removing the marker of `store copy` is enough to go back.
 */
function findDatabaseClaim({ dir, home }: ProjectFolders): DatabaseClaim | undefined {
  // A linked worktree has a note or a marker of its own if it used a database before worktrees shared a store.
  const local = join(dir, homeName);
  const own = [...new Set([home, local])].map(getLocalNotePath);
  if (local !== home && isCopiedToDatabase(local)) own.push(movePath(local));
  // Only a PostgreSQL store creates `leases`, so it identifies projects that have no note.
  const signs = hasEmbeddedStore(home)
    ? own
    : [...own, findNotePaths(dir)?.database, movePath(home), join(home, "leases")];
  const files = signs.filter((path): path is string => path !== undefined && existsSync(path));
  if (files.length === 0) return undefined;

  const note = files.find((path) => path.endsWith("database"));

  return { files, place: (note && readText(note)) || readMove(home)?.place || "a PostgreSQL database" };
}

function createMissingUrlError({ place, files }: DatabaseClaim): ProvisoError {
  return new ProvisoError(
    "STORE_URL_MISSING",
    `This project's records are in ${place}, and PROVISO_DATABASE_URL is not set. Set it to that database. ` +
      `To go on without those records, a person can remove ${files.join(" and ")}.`,
  );
}

async function acceptLoss(
  { dir, home, actor, create, warn }: StoreRequest,
  claim?: DatabaseClaim,
): Promise<void> {
  const loss = claim
    ? `This project's records were in ${claim.place}, but the database that PROVISO_DATABASE_URL names is empty.`
    : isStrandedWorktree(dir)
      ? "This worktree's repository, which has the project's records, cannot be reached. If it was moved, run `git worktree repair` in it."
      : `This project's records were in ${home}, and they are gone.`;
  const unknown = "Earlier approvals, rejections, spending and effects are no longer known";

  if (create && parseActorKind(actor) !== "agent") {
    await warn(`${loss} Starting afresh. ${unknown}, so check that nothing is done twice.`);
    return;
  }

  throw new ProvisoError(
    "STORE_LOST",
    `${loss} ${unknown}. ${claim ? "Check the URL, or restore the database" : "Restore the folder"} from a backup. ` +
      "A person or CI can start afresh with `proviso run`; an agent may not." +
      (claim
        ? ""
        : " If a coding agent's sandbox only hides the folder, start the agent with --add-dir and that folder."),
  );
}

/**
 * Makes `.proviso` private and protects it from `git clean`. A copied or restored folder may have lost both.
 */
async function maintainHomes({ dir, home }: ProjectFolders, recheck: boolean): Promise<void> {
  const inGit = findNotePaths(dir)?.folder;

  for (const folder of new Set([home, join(dir, homeName)])) {
    if (!existsSync(folder)) continue;

    ifPossible(() => makePrivate(folder));
    if (dirname(folder) !== inGit) await protectFromGitClean(folder, { recheck });
  }
}

/** A sandbox may keep git's directory read-only. The next command outside it writes the note. */
function writeNote(path: string, text: string): void {
  ifPossible(() => {
    if (readText(path) === text) return;

    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${text}\n`, { ...privateFile, flush: true });
  });
}
