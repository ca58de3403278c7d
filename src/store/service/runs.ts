import type { Actor } from "../../core/actor.ts";
import type { Reader, Writer } from "./tables.ts";

export const runTables = [
  `CREATE TABLE run_duties (
     id TEXT NOT NULL PRIMARY KEY, tenant TEXT NOT NULL, run TEXT NOT NULL, actor TEXT NOT NULL,
     cause TEXT NOT NULL, run_seq INTEGER NOT NULL, project_seq INTEGER NOT NULL)`,
];

/**
 * That the server has taken a run in hand. It is written before the journal is, and removed once the run
 * has stopped and people have been told. The journal says whether what it announces ever happened.
 */
export interface Duty {
  readonly id: string;
  readonly tenant: string;
  readonly run: string;
  readonly actor: Actor;
  /** A `word` is a decision, an answer, a resolution, a limit or a settled cost. */
  readonly cause: "start" | "resume" | "word";
  /** Where the run's journal and the project's ended when it was written. */
  readonly run_seq: number;
  readonly project_seq: number;
}

export async function insertDuty(writer: Writer, duty: Duty): Promise<void> {
  const { id, tenant, run, actor, cause, run_seq, project_seq } = duty;

  await writer.run(
    "INSERT INTO run_duties (id, tenant, run, actor, cause, run_seq, project_seq) VALUES (?, ?, ?, ?, ?, ?, ?)",
    [id, tenant, run, actor, cause, run_seq, project_seq],
  );
}

export async function deleteDuty(writer: Writer, { id, tenant }: Duty): Promise<void> {
  await writer.run("DELETE FROM run_duties WHERE id = ? AND tenant = ?", [id, tenant]);
}

/** Of every tenant, for a server that starts. */
export function allDuties(reader: Reader): Promise<Duty[]> {
  return reader.all("SELECT id, tenant, run, actor, cause, run_seq, project_seq FROM run_duties");
}
