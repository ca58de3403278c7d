// A `TableWriter` on a PostgreSQL session. It turns `?` placeholders into numbered ones.

import { hasNul, refuseNul } from "../service/parameters.ts";
import type { Parameter, TableWriter } from "../service/tables.ts";
import type { Job } from "../store.ts";
import type { PostgresStatement, Session } from "./database.ts";

const statements = new Map<string, PostgresStatement>();

/** Collects queued jobs in `jobs`, and the driver's errors in `faults`, so that the caller cannot swallow them. */
export function createWriter(session: Session, jobs: Job[], faults: unknown[] = []): TableWriter {
  const query = <Row>(
    sql: string,
    parameters: readonly Parameter[],
  ): Promise<{ rows: Row[]; changed: number }> =>
    session.query<Row>(prepareStatement(sql), parameters).catch((error: unknown) => {
      faults.push(error);
      throw error;
    });

  return {
    all: async <Row>(sql: string, parameters: readonly Parameter[] = []) =>
      hasNul(parameters) ? [] : (await query<Row>(sql, parameters)).rows,
    run: async (sql, parameters = []) => (await query(sql, refuseNul(parameters))).changed,
    enqueue: (job) => void jobs.push(job),
  };
}

function prepareStatement(sql: string): PostgresStatement {
  const known = statements.get(sql);
  if (known) return known;

  let count = 0;
  const statement = { name: `tables ${statements.size}`, text: sql.replaceAll("?", () => `$${++count}`) };
  statements.set(sql, statement);

  return statement;
}
