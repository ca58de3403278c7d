// Sets job priorities so that a tenant with a long backlog does not hold up the others.

import { jobNames } from "../service/jobs.ts";
import type { TableReader } from "../service/tables.ts";
import type { Job } from "../store.ts";

const recountMs = 1000;
const mostCounted = 16_384;

const tables: Readonly<Record<string, string>> = {
  [jobNames.execution]: "executions",
  [jobNames.dispatch]: "dispatches",
};

interface Backlog {
  size: number;
  countedAt: number;
}

/**
 * A job's priority falls by one each time its tenant's backlog doubles. The backlog is an estimate, counted outside
 * the transaction, where the count would conflict with every other writer.
 */
export function createPrioritizer(reader: TableReader): (jobs: readonly Job[]) => readonly Job[] {
  const backlogs = new Map<string, Backlog>();

  async function recount(backlog: Backlog, table: string, tenant: string): Promise<void> {
    const before = backlog.size;
    backlog.countedAt = performance.now();

    const [row] = await reader.all<{ size: number }>(
      `SELECT count(*) AS size FROM (SELECT FROM ${table} WHERE tenant = ? AND due_at IS NOT NULL LIMIT ${mostCounted}) AS due`,
      [tenant],
    );
    backlog.size += (row?.size ?? 0) - before;
  }

  function prioritize(job: Job): Job {
    const table = tables[job.task];
    const { tenant } = job.payload;
    if (table === undefined || typeof tenant !== "string") return job;

    const key = `${table} ${tenant}`;
    const backlog = backlogs.get(key) ?? { size: 0, countedAt: -recountMs };
    backlogs.set(key, backlog);

    // The last estimate serves until a count succeeds.
    if (performance.now() - backlog.countedAt >= recountMs) recount(backlog, table, tenant).catch(() => {});

    return { ...job, priority: Math.floor(Math.log2(Math.min(Math.max(++backlog.size, 1), mostCounted))) };
  }

  return (jobs) => jobs.map(prioritize);
}
