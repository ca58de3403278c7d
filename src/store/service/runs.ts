// The runs that an embedded server still has to drive.

import type { Actor } from "../../core/actor.ts";
import type { TableReader, TableWriter } from "./tables.ts";

export const runTables = [
  `CREATE TABLE run_duties (
     id TEXT NOT NULL PRIMARY KEY, tenant TEXT NOT NULL, run TEXT NOT NULL, actor TEXT NOT NULL,
     cause TEXT NOT NULL, run_seq INTEGER NOT NULL, project_seq INTEGER NOT NULL)`,
  `CREATE TABLE run_keys (
     tenant TEXT NOT NULL, principal TEXT NOT NULL, name TEXT NOT NULL, digest TEXT NOT NULL, run TEXT NOT NULL,
     PRIMARY KEY (tenant, principal, name))`,
];

/**
 * Records that a request obliges the server to drive a run. It is written before the journal, and removed once the
 * run has stopped and its webhook is queued. Only the journal says whether the request took effect.
 */
export interface RunJob {
  readonly id: string;
  readonly tenant: string;
  readonly run: string;
  readonly actor: Actor;
  /** `word` is the stored name for a response: a decision, an answer, a resolution, a limit or a settled cost. */
  readonly cause: "start" | "resume" | "word";
  /** How many events the run's journal and the project's had when this was written. */
  readonly run_seq: number;
  readonly project_seq: number;
}

export async function insertRunJob(writer: TableWriter, job: RunJob): Promise<void> {
  const { id, tenant, run, actor, cause, run_seq, project_seq } = job;

  await writer.run(
    "INSERT INTO run_duties (id, tenant, run, actor, cause, run_seq, project_seq) VALUES (?, ?, ?, ?, ?, ?, ?)",
    [id, tenant, run, actor, cause, run_seq, project_seq],
  );
}

export async function deleteRunJob(writer: TableWriter, { id, tenant }: RunJob): Promise<void> {
  await writer.run("DELETE FROM run_duties WHERE id = ? AND tenant = ?", [id, tenant]);
}

/** Those of all tenants, for a server that is starting. */
export function listRunJobs(reader: TableReader): Promise<RunJob[]> {
  return reader.all("SELECT id, tenant, run, actor, cause, run_seq, project_seq FROM run_duties");
}
