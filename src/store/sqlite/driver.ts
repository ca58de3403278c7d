// The only file that uses the SQLite library.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type * as Sqlite from "@photostructure/sqlite";
import { withResultCode } from "./result-code.ts";

export type SqliteValue = string | number | Uint8Array | null;

/** Its failures are errors whose `code` is SQLite's name for them, such as `SQLITE_BUSY`. */
export interface Connection {
  exec(sql: string): void;
  /** A statement keeps the file open until it is collected, even after `close`. */
  prepare(sql: string, rowsAs: "lists" | "objects"): SqliteStatement;
  /** One row at a time, for a result that may not fit in memory. */
  iterate(sql: string): Iterable<Record<string, unknown>>;
  inTransaction(): boolean;
  close(): void;
}

export interface SqliteStatement {
  /** How many rows changed. */
  run(values: readonly SqliteValue[]): number;
  get(values: readonly SqliteValue[]): unknown;
  all(values: readonly SqliteValue[]): unknown[];
}

let library: typeof Sqlite | undefined;

/** `query` holds SQLite's URI parameters. The connection does not wait for locks until it is told to. */
export function connect(path: string, query: string): Connection {
  // Loaded on first use, since a command that opens no store does not need the addon.
  library ??= createRequire(import.meta.url)("@photostructure/sqlite") as typeof Sqlite;

  const { DatabaseSync } = library;
  const database = call(() => new DatabaseSync(`${pathToFileURL(path).href}?${query}`));
  // The library's iterator does not keep its statement from being collected.
  const iterating = new Set<Sqlite.StatementSyncInstance>();

  return {
    exec: (sql) => call(() => database.exec(sql)),
    prepare: (sql, rowsAs) => call(() => wrapStatement(database.prepare(sql), rowsAs)),
    inTransaction: () => database.isOpen && database.isTransaction,

    *iterate(sql) {
      const statement = call(() => database.prepare(sql));
      iterating.add(statement);

      try {
        yield* statement.iterate();
      } catch (error) {
        throw withResultCode(error);
      } finally {
        iterating.delete(statement);
      }
    },

    close() {
      if (database.isOpen) database.close();
    },
  };
}

function wrapStatement(
  statement: Sqlite.StatementSyncInstance,
  rowsAs: "lists" | "objects",
): SqliteStatement {
  statement.setReturnArrays(rowsAs === "lists");

  return {
    run: (values) => call(() => Number(statement.run(...values.map(toParameter)).changes)),
    get: (values) => call(() => statement.get(...values.map(toParameter))),
    all: (values) => call(() => statement.all(...values.map(toParameter))),
  };
}

/** The library ends text at a NUL, which would make two names one. As bytes it stays whole. */
function toParameter(value: SqliteValue): SqliteValue {
  return typeof value === "string" && value.includes("\0") ? Buffer.from(value) : value;
}

function call<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw withResultCode(error);
  }
}
