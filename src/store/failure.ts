// Turns errors from the file system and SQLite into `ProvisoError`s with a `STORE_` code and advice.

import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { errorMessage, ProvisoError, systemErrorCode } from "../core/error.ts";

const advice = {
  STORE_BUSY: "is kept busy by another process. Try again once that has finished.",
  STORE_CORRUPT: "is damaged. Restore it from a backup, or move it aside to start a new one.",
  STORE_FULL: "has no room left. Free some disk space, or raise the quota, and try again.",
  STORE_READ_ONLY:
    "is read-only. Make it writable for this user, or work in a writable copy of the project. " +
    "If a coding agent's sandbox is the cause, start the agent with --add-dir and that .proviso folder.",
  STORE_UNAVAILABLE: "cannot be used. Check that the path and its disk are in order, and try again.",
} as const;

type StoreErrorCode = keyof typeof advice;

// SQLite reports a quota or a file size limit as a failed write. A plain SQLITE_ERROR from our fixed
// statements means that a table or a column is gone, and ERR_OUT_OF_RANGE that a number was overwritten.
const causes: readonly (readonly [RegExp, StoreErrorCode])[] = [
  [/^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE))$/, "STORE_FULL"],
  [/^(EROFS|EACCES|EPERM|SQLITE_PERM|SQLITE_READONLY)$/, "STORE_READ_ONLY"],
  [/^SQLITE_(BUSY|LOCKED|PROTOCOL)/, "STORE_BUSY"],
  [/^(SQLITE_(CORRUPT|NOTADB|CONSTRAINT|MISMATCH|ERROR)|ERR_OUT_OF_RANGE)$/, "STORE_CORRUPT"],
];

export function storeError(cause: StoreErrorCode, place: string, detail: string): ProvisoError {
  return new ProvisoError(cause, `The store at ${place} ${advice[cause]} (${detail})`);
}

/** Whatever went wrong at `place`, as an error with a `STORE_` code. */
export function toStoreError(error: unknown, place: string): ProvisoError {
  if (error instanceof ProvisoError) return error;

  const code = systemErrorCode(error) ?? "";
  const cause = causes.find(([pattern]) => pattern.test(code))?.[1] ?? diagnose(place);
  return storeError(cause, place, errorMessage(error));
}

/** Runs `work`, and rethrows any failure as a store error about `place`. */
export async function withStoreErrors<T>(place: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw toStoreError(error, place);
  }
}

/** SQLite does not say why it could not open a file, so ask the file system. */
function diagnose(place: string): StoreErrorCode {
  const existing = existsSync(place) ? place : dirname(place);

  try {
    accessSync(existing, constants.W_OK);
    const disk = statfsSync(existing);
    return disk.bavail === 0 || (disk.files > 0 && disk.ffree === 0) ? "STORE_FULL" : "STORE_UNAVAILABLE";
  } catch (error) {
    return systemErrorCode(error) === "ENOENT" ? "STORE_UNAVAILABLE" : "STORE_READ_ONLY";
  }
}
