// The embedded store's queue: a table in server.db and a poller. Only one server runs on an embedded store,
// so the set of running jobs lives in memory, and after a crash every job is simply due again.

import { type EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "../../core/error.ts";
import type { HandleJob, Job, Jobs, TakeOptions } from "../jobs.ts";
import type { Tables, TableWriter } from "../service/tables.ts";
import { rebuildJobs } from "./pending-jobs.ts";

export const jobTables = [
  `CREATE TABLE jobs (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL, tenant TEXT NOT NULL, payload TEXT NOT NULL, due_at BIGINT NOT NULL)`,
  "CREATE INDEX jobs_due ON jobs (task, tenant, due_at)",
];

interface JobRow {
  readonly id: number;
  readonly task: string;
  readonly tenant: string;
  readonly payload: string;
}

/** A commit in this process wakes the poller. Polling finds delayed jobs, and those that other processes queue. */
const pollMs = 200;
const retryMs = 1000;

/** Each tenant's oldest due jobs. The recursion costs one index look-up a tenant, however long the queue is. */
const selectDue = `
  WITH RECURSIVE tenants (name) AS (
    SELECT min(tenant) FROM jobs WHERE task = ?1
    UNION ALL
    SELECT (SELECT min(tenant) FROM jobs WHERE task = ?1 AND tenant > name) FROM tenants WHERE name IS NOT NULL)
  SELECT id, task, tenant, payload FROM tenants JOIN jobs ON id IN (
    SELECT id FROM jobs WHERE task = ?1 AND tenant = name AND due_at <= ?2
      AND id NOT IN (SELECT value FROM json_each(?3)) ORDER BY due_at, id LIMIT ?4)
  ORDER BY due_at, id`;

export async function insertJob(writer: TableWriter, { task, payload, at }: Job): Promise<void> {
  await writer.run("INSERT INTO jobs (task, tenant, payload, due_at) VALUES (?, ?, ?, ?)", [
    task,
    String(payload.tenant ?? ""),
    JSON.stringify(payload),
    at ?? Date.now(),
  ]);
}

/** `events` emits `change` after each commit that queued a job. */
export function sqliteJobs(tables: Tables, events: EventEmitter): Jobs {
  return { take: (handlers, options) => new Poller(tables, events, handlers, options).run() };
}

class Poller {
  readonly #running = new Map<JobRow, Promise<unknown>>();
  /** The number of each tenant's latest start, so that tenants take turns. */
  readonly #lastStart = new Map<string, number>();
  #starts = 0;

  constructor(
    private readonly tables: Tables,
    private readonly events: EventEmitter,
    private readonly handlers: Readonly<Record<string, HandleJob>>,
    private readonly options: TakeOptions,
  ) {}

  async run(): Promise<void> {
    const { stopping, log } = this.options;
    const timer = setInterval(() => this.events.emit("change"), pollMs);
    let isRequeued = false;

    while (!stopping.aborted) {
      // Listening starts before the query, so a change during it is not missed.
      const changed = once(this.events, "change", { signal: stopping }).catch(() => {});

      try {
        if (!isRequeued) await rebuildJobs(this.tables, Object.keys(this.handlers));
        isRequeued = true;
        await this.#startDueJobs();
      } catch (error) {
        log.error({ error: errorMessage(error) }, "the queue cannot be reached");
        await sleep(retryMs);
      }
      await changed;
      await new Promise(setImmediate);
    }

    clearInterval(timer);
    await Promise.all(this.#running.values());
  }

  /** Each free slot goes to the tenant with the fewest running jobs, and of those to the one that waited longest. */
  async #startDueJobs(): Promise<void> {
    const { concurrency, perTenant = concurrency, stopping } = this.options;
    const runningIds = JSON.stringify([...this.#running.keys()].map(({ id }) => id));
    const due: JobRow[] = [];
    for (const task of Object.keys(this.handlers))
      due.push(...(await this.tables.all<JobRow>(selectDue, [task, Date.now(), runningIds, perTenant])));

    const load = (job: JobRow): number =>
      [...this.#running.keys()].filter(({ tenant }) => tenant === job.tenant).length;
    const lastStart = (job: JobRow): number => this.#lastStart.get(job.tenant) ?? 0;

    while (this.#running.size < concurrency && !stopping.aborted) {
      const job = due.sort((a, b) => load(a) - load(b) || lastStart(a) - lastStart(b)).shift();
      if (!job || load(job) >= perTenant) return;

      const ended = this.#runJob(job).then(() => {
        this.#running.delete(job);
        this.events.emit("change");
      });
      this.#running.set(job, ended);
      this.#lastStart.set(job.tenant, ++this.#starts);
    }
  }

  async #runJob({ id, task, payload }: JobRow): Promise<void> {
    const { stopping, log } = this.options;

    try {
      await this.handlers[task]?.(JSON.parse(payload), { signal: stopping });
      await this.tables.write((writer) => writer.run("DELETE FROM jobs WHERE id = ?", [id]));
    } catch (error) {
      if (stopping.aborted) return;

      log.error({ task, error: errorMessage(error) }, "a job is put back");
      // If the delay cannot be written, the job waits it out in its slot.
      await this.tables
        .write((writer) => writer.run("UPDATE jobs SET due_at = ? WHERE id = ?", [Date.now() + retryMs, id]))
        .catch(() => sleep(retryMs));
    }
  }
}
