import { pathToFileURL } from "node:url";
import { addon, type Handle, type Value } from "./addon.ts";

/** Its failures are errors with SQLite's own `code`. */
export interface Connection {
  exec(sql: string): void;
  /** A statement keeps the file open until it is collected, even after `close`. */
  prepare(sql: string, rowsAs: "lists" | "objects"): Statement;
  inTransaction(): boolean;
  close(): void;
}

export interface Statement {
  /** How many rows changed. */
  run(values: readonly Value[]): number;
  get(values: readonly Value[]): unknown;
  rows(values: readonly Value[]): Iterable<unknown>;
}

/** As many as the addon fetches at once. */
const batchSize = 100;

/** `query` holds SQLite's URI parameters. The connection does not wait for locks until it is told to. */
export function connect(path: string, query: string): Connection {
  const native = addon();
  const database = native.databaseOpen(`${pathToFileURL(path).href}?${query}`, "", "aes256cbc", "", 0, "");

  return {
    exec: (sql) => native.databaseExecSync.call(database, sql),
    inTransaction: () => native.databaseInTransaction(database),
    close: () => native.databaseClose.call(database),

    prepare(sql, rowsAs) {
      const statement = native.databasePrepareSync.call(database, sql);
      if (rowsAs === "lists" && native.statementIsReader.call(statement))
        native.statementRaw.call(statement, true);

      return {
        run: (values) => native.statementRun.call(statement, values).changes,
        get: (values) => native.statementGet.call(statement, values),
        rows: (values) => rowsIn(native.statementRowsSync.call(statement, values)),
      };
    },
  };
}

function* rowsIn(cursor: Handle): Iterable<unknown> {
  for (;;) {
    const batch: unknown[] = new Array(batchSize);
    addon().rowsNext.call(cursor, batch);

    for (const row of batch) {
      if (row === undefined) return;
      yield row;
    }
  }
}
