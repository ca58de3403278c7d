import { dispatchJob, executionJob, groupJob, scheduleJob } from "../service/jobs.ts";
import type { Job } from "../store.ts";
import { rowsOf } from "./contents.ts";

interface Owed {
  readonly tenant: string;
  readonly id: string;
  readonly line: string;
  readonly tries: number;
  readonly at: number;
}

// What a dead server had in hand is due at once.
const kinds: readonly (readonly [string, (row: Owed) => Job])[] = [
  [
    `SELECT tenant, id, failures AS tries, ifnull(due_at, created_at) AS at FROM executions
     WHERE due_at IS NOT NULL OR status = 'running'`,
    (row) => executionJob(row, row.tries, row.at),
  ],
  [
    `SELECT tenant, id, attempts AS tries, iif(status = 'running', 0, due_at) AS at FROM dispatches
     WHERE due_at IS NOT NULL`,
    (row) => dispatchJob(row, row.tries, row.at || undefined),
  ],
  [
    "SELECT tenant, id, next_run_at AS at FROM bindings WHERE next_run_at IS NOT NULL",
    (row) => scheduleJob(row, row.at),
  ],
  [
    "SELECT tenant, line, group_id AS id, due_at AS at FROM group_states WHERE due_at IS NOT NULL",
    (row) => groupJob({ ...row, group_id: row.id }, row.at),
  ],
];

/** An embedded server finds its work by looking at these tables. Workers need a job for each piece. */
export function* owedJobs(home: string): Iterable<Job> {
  for (const [sql, jobOf] of kinds) {
    for (const row of rowsOf(home, "server.db", sql)) yield jobOf(row as unknown as Owed);
  }
}
