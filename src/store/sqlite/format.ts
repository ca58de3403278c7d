// The tables of proviso.db, and their migrations.

import { ProvisoError } from "../../core/error.ts";
import { storeError } from "../failure.ts";
import type { Database } from "./database.ts";

/** Entry N takes a store from format N to N + 1. Only ever append to this list. */
const migrations: readonly string[] = [
  `CREATE TABLE events (
     journal TEXT NOT NULL, seq INTEGER NOT NULL, hash TEXT NOT NULL, body TEXT NOT NULL,
     PRIMARY KEY (journal, seq));
   CREATE TABLE heads (
     id INTEGER PRIMARY KEY, journal TEXT NOT NULL UNIQUE, count INTEGER NOT NULL, hash TEXT NOT NULL,
     workflow TEXT, plan TEXT, status TEXT, tenant TEXT);
   CREATE TABLE blobs (digest TEXT NOT NULL PRIMARY KEY, touched INTEGER NOT NULL, bytes BLOB NOT NULL);`,
  "-- The tables stay. Journals gain events that a reader of format 1 would misjudge.",
];

export const currentFormat = migrations.length;

/** The oldest format that has today's tables, and so can be read where it cannot be migrated. */
export const oldestReadableFormat = 1;

/** 0 for a database that holds nothing yet. A format that this release cannot read is refused. */
export function readFormat(database: Database, folder: string): number {
  const row = database.get(
    "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version",
  );
  const format = Number(row?.[0]);

  if (format > currentFormat) {
    throw new ProvisoError(
      "STORE_TOO_NEW",
      `The store at ${folder} has format ${format}, and this proviso reads up to ${currentFormat}. Upgrade proviso.`,
    );
  }
  if (format < 0 || (format === 0 && row?.[1] !== 0)) {
    throw storeError("STORE_CORRUPT", folder, "proviso.db has no format version");
  }
  return format;
}

export function migrate(database: Database, folder: string): void {
  // Each commit writes about five whole pages, so small pages are faster. The size applies only to a new store.
  database.exec("PRAGMA page_size = 2048; PRAGMA journal_mode = WAL");

  database.write(() => {
    // Another process may have got there while this one waited to write.
    const pending = migrations.slice(readFormat(database, folder));
    for (const migration of pending) database.exec(migration);
    if (pending.length > 0) database.exec(`PRAGMA user_version = ${currentFormat}`);
  });
}
