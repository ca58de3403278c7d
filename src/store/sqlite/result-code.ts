// Gives the SQLite library's errors their standard names, such as `SQLITE_BUSY`.

import { systemErrorCode } from "../../core/error.ts";

/** The results that `toStoreError` tells apart: https://sqlite.org/rescode.html. Extended ones come first. */
const results: readonly { readonly name: string; readonly number: number; readonly message?: RegExp }[] = [
  { name: "SQLITE_IOERR_WRITE", number: 778 },
  { name: "SQLITE_IOERR_SHMSIZE", number: 4874 },
  { name: "SQLITE_ERROR", number: 1, message: /^no such |^malformed JSON/ },
  { name: "SQLITE_PERM", number: 3 },
  { name: "SQLITE_BUSY", number: 5, message: /^database is locked/ },
  { name: "SQLITE_LOCKED", number: 6, message: /^database table is locked/ },
  { name: "SQLITE_READONLY", number: 8, message: /readonly database/ },
  { name: "SQLITE_CORRUPT", number: 11, message: /malformed/ },
  { name: "SQLITE_FULL", number: 13, message: /disk is full/ },
  { name: "SQLITE_PROTOCOL", number: 15, message: /^locking protocol/ },
  { name: "SQLITE_CONSTRAINT", number: 19, message: /constraint failed/ },
  { name: "SQLITE_MISMATCH", number: 20, message: /^datatype mismatch/ },
  { name: "SQLITE_NOTADB", number: 26, message: /not a database/ },
];

/**
 * Gives a failure of the library SQLite's name for it as its `code`. The library reports a number in
 * `errcode`, except from `all` and `iterate`, where only SQLite's message tells what happened.
 */
export function withResultCode(error: unknown): unknown {
  if (!(error instanceof Error) || systemErrorCode(error) !== "ERR_SQLITE_ERROR") return error;

  const errcode = "errcode" in error ? Number(error.errcode) : undefined;
  const result = results.find(({ number, message }) =>
    errcode === undefined ? message?.test(error.message) : number === errcode || number === (errcode & 0xff),
  );

  return result ? Object.assign(error, { code: result.name }) : error;
}
