import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import pg from "pg";
import { failureOf, isPassing } from "./failure.ts";
import type { Settings } from "./settings.ts";

/** A named statement is planned once for each connection. */
export type Statement = string | { readonly name: string; readonly text: string };

export interface Session {
  /** `BIGINT` and `NUMERIC` come back as numbers. */
  query<Row>(statement: Statement, values?: readonly unknown[]): Promise<{ rows: Row[]; changed: number }>;
}

/** Its errors are the driver's own until they leave `once` or `patiently`. */
export interface Postgres extends Session, Settings {
  /** Holds one connection from `begin` to COMMIT. */
  transaction<T>(work: (session: Session) => Promise<T>, begin?: string): Promise<T>;
  once<T>(work: () => Promise<T>): Promise<T>;
  /** Sits out a restart or a lost connection. The last try may have taken effect unseen, so `work` must bear repeating. */
  patiently<T>(work: (isRepeat: boolean) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

const connections = 8;
const connectMs = 10_000;
const longestPauseMs = 500;

const numbers = new Set<number>([pg.types.builtins.INT8, pg.types.builtins.NUMERIC]);

const types: pg.CustomTypesConfig = {
  getTypeParser: (oid: number) => (numbers.has(oid) ? Number : pg.types.getTypeParser(oid)),
};

/** Connections that commit durably whatever the server's default, and that hold no lock through a pause. */
export function poolOf({ url, leaseMs }: Settings, options: pg.PoolConfig): pg.Pool {
  const setUp = `
    SET search_path = proviso;
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = ${Math.round(Math.max(leaseMs / 4, 1000))};
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: "proviso",
    connectionTimeoutMillis: connectMs,
    keepAlive: true,
    allowExitOnIdle: true,
    onConnect: (client) => client.query(setUp),
    ...options,
  });

  // A connection that breaks fails its next query. With no listener it would end the process.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

export function connect(settings: Settings, options: pg.PoolConfig = {}): Postgres {
  const { place, leaseMs } = settings;
  const pool = poolOf(settings, { max: connections, query_timeout: 60_000, types, ...options });
  let closing: Promise<void> | undefined;

  return {
    ...settings,
    ...sessionOn(pool),
    transaction: (work, begin = "BEGIN") => transaction(pool, work, begin),
    once: (work) => work().catch((error: unknown) => Promise.reject(failureOf(error, place))),

    async patiently(work) {
      let failingSince: number | undefined;

      for (let tries = 0; ; tries++) {
        try {
          return await work(tries > 0);
        } catch (error) {
          failingSince ??= Date.now();
          if (closing || !isPassing(error) || Date.now() - failingSince > leaseMs)
            throw failureOf(error, place);
        }
        await sleep(Math.random() * Math.min(10 * 2 ** tries, longestPauseMs));
      }
    },

    close: () => (closing ??= pool.end()),
  };
}

/** The rows of a statement that is safe to repeat, retried through a restart or a lost connection. */
export async function queryPatiently<Row>(
  database: Postgres,
  statement: Statement,
  values: readonly unknown[],
): Promise<Row[]> {
  return (await database.patiently(() => database.query<Row>(statement, values))).rows;
}

/** `database` as seen from inside an open transaction: everything runs on `session`, and nothing is retried. */
export function bindToTransaction(database: Postgres, session: Session, isRepeat = false): Postgres {
  // A connection takes one query at a time, and the callers may be written for a pool.
  const limit = pLimit(1);

  return {
    ...database,
    query: <Row>(statement: Statement, values?: readonly unknown[]) =>
      limit(() => session.query<Row>(statement, values)),
    transaction: (work) => work(session),
    patiently: (work) => work(isRepeat),
    close: async () => {},
  };
}

function sessionOn(connection: pg.Pool | pg.PoolClient): Session {
  return {
    async query(statement, values) {
      const named = typeof statement === "string" ? { text: statement } : statement;
      const { rows, rowCount } = await connection.query({ ...named, values: values && [...values] });

      return { rows, changed: rowCount ?? 0 };
    },
  };
}

async function transaction<T>(
  pool: pg.Pool,
  work: (session: Session) => Promise<T>,
  begin: string,
): Promise<T> {
  const client = await pool.connect();

  try {
    await client.query(begin);
    const result = await work(sessionOn(client));

    // PostgreSQL answers the COMMIT of a failed transaction with no error.
    if ((await client.query("COMMIT")).command !== "COMMIT")
      throw new Error("the transaction was rolled back");
    client.release();

    return result;
  } catch (error) {
    await client.query("ROLLBACK").then(
      () => client.release(),
      () => client.release(true),
    );
    throw error;
  }
}
