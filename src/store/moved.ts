// The marker that `store copy` leaves in an embedded store. A marked store takes no write and authorizes nothing.

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ProvisoError } from "../core/error.ts";
import { privateFile, syncFolder } from "./files.ts";

/** Says that the records now live in a database. It is a plain file, so deleting it undoes the move. */
export interface Move {
  /** The database records the same id in the transaction that fills it. */
  readonly id: string;
  readonly place: string;
  /** Until this is set, the database may or may not hold the copy. */
  readonly done: boolean;
}

/** The `place` in the marker of a worktree's store while it joins the project's. */
export const projectStorePlace = "the project's store";

/** Whether `store copy` has taken this store to a database, or has begun to. */
export function isCopiedToDatabase(home: string): boolean {
  return (readMove(home)?.place ?? projectStorePlace) !== projectStorePlace;
}

export function movePath(home: string): string {
  return join(home, "moved");
}

export function readMove(home: string): Move | undefined {
  if (!existsSync(movePath(home))) return undefined;

  // An unreadable marker still means that the store has moved.
  const unknown = { id: "", place: "a database", done: true };

  try {
    return { ...unknown, ...JSON.parse(readFileSync(movePath(home), "utf8")) };
  } catch {
    return unknown;
  }
}

export function recordMove(home: string, move: Move): void {
  const path = movePath(home);

  writeFileSync(`${path}.new`, `${JSON.stringify(move)}\n`, { ...privateFile, flush: true });
  renameSync(`${path}.new`, path);
  syncFolder(home);
}

export function forgetMove(home: string): void {
  rmSync(movePath(home), { force: true });
  syncFolder(home);
}

/**
 * Throws `STORE_MOVED` if there is a marker. It is written under the write lock, so a transaction that passes this
 * check is part of the copy.
 */
export function refuseMoved(home: string): void {
  const move = readMove(home);
  if (!move) return;

  throw new ProvisoError(
    "STORE_MOVED",
    move.done
      ? `The store at ${home} was copied to ${move.place}, so it takes no write and authorizes nothing. ` +
          "Set PROVISO_DATABASE_URL to that database."
      : `The store at ${home} is being copied to ${move.place}, so it takes no write and authorizes nothing. ` +
          "Set PROVISO_DATABASE_URL to that database and, if the copy was cut short, run `proviso store copy` again.",
  );
}
