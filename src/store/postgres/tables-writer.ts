import { hasNul, refuseNul } from "../service/parameters.ts";
import type { Parameter, Writer } from "../service/tables.ts";
import type { Job } from "../store.ts";
import type { Session, Statement } from "./database.ts";

const statements = new Map<string, Statement>();

/** It gathers the jobs to queue, and the driver's errors, which its caller could otherwise swallow. */
export function writerOn(session: Session, jobs: Job[], faults: unknown[] = []): Writer {
  const query = <Row>(
    sql: string,
    parameters: readonly Parameter[],
  ): Promise<{ rows: Row[]; changed: number }> =>
    session.query<Row>(statementOf(sql), parameters).catch((error: unknown) => {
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

function statementOf(sql: string): Statement {
  const known = statements.get(sql);
  if (known) return known;

  let count = 0;
  const statement = { name: `tables ${statements.size}`, text: sql.replaceAll("?", () => `$${++count}`) };
  statements.set(sql, statement);

  return statement;
}
