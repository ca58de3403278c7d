// The name and payload of every kind of job. The handlers are in `service`.

import { randomUUID } from "node:crypto";
import { computeDigest } from "../../core/digest.ts";
import type { Job } from "../jobs.ts";
import type { Lease } from "../store.ts";
import type { RunJob } from "./runs.ts";
import type { TableWriter } from "./tables.ts";

/** Jobs outlive releases, so neither these names nor the members of their payloads may change. */
export const jobNames = {
  execution: "execution",
  dispatch: "dispatch",
  schedule: "schedule",
  group: "group",
} as const;

type Key = { readonly tenant: string; readonly id: string };

/**
 * `tries` counts the attempts that had ended when the job was queued. If another has ended since, the job does
 * nothing.
 */
export type AttemptPayload = Key & { readonly tries: number };
/** Small work is included in the payload, which saves a read. */
export type ExecutionPayload = AttemptPayload & { readonly work?: string };
export type SchedulePayload = Key & { readonly at: number };
export type GroupPayload = {
  readonly tenant: string;
  readonly line: string;
  readonly group_id: string;
  readonly at: number;
};

const maxInlineWork = 16_384;

export function executionJob(
  { tenant, id, work }: Key & { readonly work?: string | null },
  tries = 0,
  at?: number,
): Job {
  const carried = tries === 0 && work && work.length <= maxInlineWork && { work };

  return {
    task: jobNames.execution,
    payload: { tenant, id, tries, ...carried } satisfies ExecutionPayload,
    at,
  };
}

export function dispatchJob({ tenant, id }: Key, tries = 0, at?: number): Job {
  return { task: jobNames.dispatch, payload: { tenant, id, tries } satisfies AttemptPayload, at };
}

export function scheduleJob({ tenant, id }: Key, at: number): Job {
  return { task: jobNames.schedule, payload: { tenant, id, at } satisfies SchedulePayload, at };
}

export function groupJob({ tenant, line, group_id }: Omit<GroupPayload, "at">, at: number): Job {
  return { task: jobNames.group, payload: { tenant, line, group_id, at } satisfies GroupPayload, at };
}

/** Where to announce that a run waits, and the address of the server to name in the announcement. */
export interface NotifyTarget {
  readonly url: string;
  readonly server: string;
}

/** The payload of a job that continues a run. */
export interface Continuation {
  /** Stored under this name in queued jobs. */
  readonly duty: RunJob;
  readonly task: string;
  /** From the settings of the server that took the request. */
  readonly notice?: NotifyTarget;
  /** Set by `store copy`. The job then takes the notice from the current settings, and deletes its `run_duties` row. */
  readonly copied?: true;
}

export function continuationJob(continuation: Continuation, at?: number): Job {
  const { duty: runJob, task } = continuation;
  // `Runners.findContinuation` reads the run and the count from this key.
  const key = `run ${runJob.run} ${runJob.run_seq} ${randomUUID()}`;

  return { task, key, at, flags: [task], payload: JSON.parse(JSON.stringify(continuation)) };
}

/** Only a process of that runner takes the task. With no runner, any process does. */
export function continuationTask(runner: string | undefined): string {
  return runner === undefined ? "run" : `run:${shortenRunner(runner)}`;
}

export function forwardedRequestTask(runner: string): string {
  return `ask:${shortenRunner(runner)}`;
}

/** A runner's name may be too long for a task's name. */
function shortenRunner(runner: string): string {
  return computeDigest(runner).slice(-32);
}

/** Fails the write with `STORE_LEASE_LOST` unless the lease holds. The embedded store has no leases. */
export async function fence(writer: TableWriter, lease: Lease | undefined): Promise<void> {
  if (lease) await writer.run("SELECT hold(?)", [lease.id]);
}
