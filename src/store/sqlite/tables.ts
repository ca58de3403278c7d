import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ProvisoError } from "../../core/error.ts";
import { failureOf, guarded } from "../failure.ts";
import { ensureFile } from "../files.ts";
import { migrations } from "../service/format.ts";
import { hasNul, refuseNul } from "../service/parameters.ts";
import type { Parameter, Tables, Writer } from "../service/tables.ts";
import { busyTimeoutMs } from "./database.ts";
import { type Connection, connect, type Statement } from "./driver.ts";
import { refuseMoved } from "./moved.ts";

interface Pending {
  work(writer: Writer): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * The server's tables, in a file beside the journals so that neither waits for the other's writes.
 * The folder must exist.
 */
export function openSqliteTables(folder: string): Promise<Tables> {
  return guarded(folder, async () => {
    const writing = await openMigrated(folder);
    const reading = open(folder);

    const writer = writerOn(writing, folder);
    let pending: Pending[] = [];
    let flushed = Promise.resolve();

    const flush = (): Promise<void> => {
      const batch = pending;
      pending = [];

      return commitAll(writing, writer, batch, folder).catch((error: unknown) => {
        for (const { reject } of batch) reject(failureOf(error, folder));
      });
    };

    return {
      all: writerOn(reading, folder).all,

      write: <T>(work: (writer: Writer) => Promise<T>) =>
        new Promise<T>((resolve, reject) => {
          if (pending.push({ work, resolve: resolve as Pending["resolve"], reject }) > 1) return;
          flushed = flushed.then(() => new Promise(setImmediate)).then(flush);
        }),

      async close() {
        await flushed;
        for (const connection of [reading, writing]) connection.close();
      },
    };
  });
}

function open(folder: string): Connection {
  const path = join(folder, "server.db");
  // SQLite gives its side files the same mode.
  ensureFile(path);

  const connection = connect(path, "mode=rwc");
  connection.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON`);

  return connection;
}

/** The switch to WAL ignores `busy_timeout`, and a server and a `token create` may well start together. */
async function openMigrated(folder: string): Promise<Connection> {
  const deadline = performance.now() + busyTimeoutMs;

  for (;;) {
    let connection: Connection | undefined;

    try {
      connection = open(folder);
      migrate(connection, folder);
      return connection;
    } catch (error) {
      if (connection?.inTransaction()) connection.exec("ROLLBACK");
      connection?.close();
      if (failureOf(error, folder).code !== "STORE_BUSY" || performance.now() > deadline) throw error;
    }
    await sleep(2 + Math.random() * 20);
  }
}

function migrate(connection: Connection, folder: string): void {
  const formatOf = (): number =>
    Number((connection.prepare("PRAGMA user_version", "lists").get([]) as unknown[])[0]);

  if (formatOf() > migrations.length) {
    throw new ProvisoError(
      "STORE_TOO_NEW",
      `The server's store at ${folder} has format ${formatOf()}, and this proviso reads up to ${migrations.length}. Upgrade proviso.`,
    );
  }
  if (formatOf() === migrations.length) return;

  connection.exec("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
  for (const statement of migrations.slice(formatOf()).flat()) connection.exec(statement);
  connection.exec(`PRAGMA user_version = ${migrations.length}; COMMIT`);
}

async function commitAll(
  connection: Connection,
  writer: Writer,
  batch: readonly Pending[],
  folder: string,
): Promise<void> {
  const answers: (() => void)[] = [];
  connection.exec("BEGIN IMMEDIATE");

  try {
    refuseMoved(folder);

    for (const { work, resolve, reject } of batch) {
      await writer.run("SAVEPOINT work");
      try {
        const value = await work(writer);
        answers.push(() => resolve(value));
      } catch (error) {
        if (!connection.inTransaction()) throw error;
        await writer.run("ROLLBACK TO work");
        answers.push(() => reject(error));
      }
      await writer.run("RELEASE work");
    }
    connection.exec("COMMIT");
  } finally {
    if (connection.inTransaction()) connection.exec("ROLLBACK");
  }

  for (const answer of answers) answer();
}

function writerOn(connection: Connection, folder: string): Writer {
  const statements = new Map<string, Statement>();

  const prepared = (sql: string): Statement => {
    const statement = statements.get(sql) ?? connection.prepare(sql, "objects");
    statements.set(sql, statement);

    return statement;
  };

  return {
    all: <Row>(sql: string, parameters: readonly Parameter[] = []) =>
      guarded(folder, () => (hasNul(parameters) ? [] : (prepared(sql).all(parameters) as Row[]))),
    run: (sql, parameters = []) => guarded(folder, () => prepared(sql).run(refuseNul(parameters))),
    enqueue: () => {},
  };
}
