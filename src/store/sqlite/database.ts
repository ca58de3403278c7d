// A SQLite connection with cached statements and transactions.

import type { Connection, SqliteStatement, SqliteValue } from "./driver.ts";

/**
 * A connection with its statements prepared once. The library ends text at a NUL, which could hide
 * tampering, so every query casts what it selects to BLOB or INTEGER.
 */
export interface Database {
  exec(sql: string): void;
  get(sql: string, values?: readonly SqliteValue[]): unknown[] | undefined;
  all(sql: string, values?: readonly SqliteValue[]): unknown[][];
  /** How many rows changed. */
  run(sql: string, values: readonly SqliteValue[]): number;
  /** Runs `work` on one snapshot. */
  read<T>(work: () => T): T;
  /** Runs `work` as the only writer, and keeps its changes unless it throws or returns `false`. */
  write<T>(work: () => T): T;
  close(): void;
}

export const busyTimeoutMs = 30_000;

/** `verify` runs after each query, and throws if the result cannot be trusted. */
export function createDatabase(connection: Connection, verify?: () => void): Database {
  const statements = new Map<string, SqliteStatement>();
  let open = true;
  let wrote = false;

  function prepared(sql: string): SqliteStatement {
    if (!open) throw new Error("it was closed");

    let statement = statements.get(sql);
    if (!statement) {
      statement = connection.prepare(sql, "lists");
      statements.set(sql, statement);
    }
    return statement;
  }

  function runVerified<T>(query: () => T): T {
    try {
      return query();
    } finally {
      verify?.();
    }
  }

  function transaction<T>(begin: string, work: () => T): T {
    connection.exec(begin);

    try {
      const result = work();
      connection.exec(result === false ? "ROLLBACK" : "COMMIT");
      return result;
    } catch (error) {
      if (connection.inTransaction()) connection.exec("ROLLBACK");
      throw error;
    }
  }

  return {
    exec: (sql) => connection.exec(sql),
    get: (sql, values = []) => runVerified(() => prepared(sql).get(values) as unknown[] | undefined),
    all: (sql, values = []) => runVerified(() => prepared(sql).all(values) as unknown[][]),
    run: (sql, values) => prepared(sql).run(values),
    read: (work) => transaction("BEGIN", work),
    write(work) {
      wrote = true;
      return transaction("BEGIN IMMEDIATE", work);
    },
    close() {
      if (!open) return;
      open = false;
      if (wrote) checkpoint(connection);
      statements.clear();
      connection.close();
    },
  };
}

/** The library closes the file only when its statements are collected, too late for SQLite's own checkpoint. */
function checkpoint(connection: Connection): void {
  try {
    connection.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
  } catch {
    // Every commit is already durable in the log.
  }
}

/** A column that was cast to BLOB. NULL reads as empty text, which matches no hash. */
export function columnText(value: unknown): string {
  return columnBytes(value).toString();
}

/** A column that was cast to BLOB, without a copy. */
export function columnBytes(value: unknown): Buffer {
  return value instanceof Uint8Array
    ? Buffer.from(value.buffer, value.byteOffset, value.length)
    : Buffer.alloc(0);
}
