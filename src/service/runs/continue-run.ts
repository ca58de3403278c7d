// Decides from the journal whether a run is to go on, and resumes it if so. Both stores use this: an embedded
// server from its driver, and a shared store from a queued continuation.

import { errorMessage, ProvisoError } from "../../core/error.ts";
import { loadRun } from "../../engine/journal-writer.ts";
import { recoverRun } from "../../project/commands/recover.ts";
import { hasWriter } from "../../project/runs/writer.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { RunJob } from "../../store/service/runs.ts";
import type { Service } from "../service.ts";
import { scopeWorkspace } from "./principal-scope.ts";
import { hasPendingStart, shouldResume } from "./rules.ts";
import { readEventsSince } from "./run-jobs.ts";

/** Calls `resumeRun` with these conditions. */
export type ResumeRun = (ws: Workspace, conditions: { count: number; takeUp: boolean }) => Promise<unknown>;

/**
 * Resolves to `true` once nothing is left to do, and to `false` if the run has another writer and the caller should
 * try again. It throws only for a transient failure. It is idempotent.
 */
export async function continueRun(service: Service, runJob: RunJob, resume: ResumeRun): Promise<boolean> {
  try {
    return await resumeIfNeeded(scopeWorkspace(service, runJob), runJob, resume);
  } catch (error) {
    if (!(error instanceof ProvisoError) || error.code.startsWith("STORE_")) throw error;
    if (error.code === "RUN_BUSY") return false;

    // A refusal, such as of a revoked plan, would be the same at every repeat.
    service.log.error({ run: runJob.run, error: errorMessage(error) }, "a run could not be driven");
    return true;
  }
}

async function resumeIfNeeded(ws: Workspace, runJob: RunJob, resume: ResumeRun): Promise<boolean> {
  const { run } = runJob;
  const { store } = await ws.openEngine();
  if (await hasWriter(store, run)) return false;
  // An embedded server records its intent before the start, which may never have happened.
  if (!(await store.head(run))) return true;

  const loaded = await loadRun(store, run);
  const { count } = loaded.head;
  const since = await readEventsSince(store, runJob);
  const hasGrown = since.events.length > 0 && runJob.run_seq + since.events.length !== count;
  if (hasGrown) return false;

  // Only on a shared store does a request record a start or a resume, and leave the driving to a job.
  const takeUp = store.shared !== undefined && hasPendingStart(since);

  // Even a run that is to go no further must not leave a dead writer's commands running, or its locks held.
  if (!takeUp && loaded.state.unsettled.size > 0) {
    await recoverRun(ws, loaded);
    return resumeIfNeeded(ws, runJob, resume);
  }

  if (takeUp || shouldResume(runJob, loaded.state, since)) await resume(ws, { count, takeUp });
  return true;
}
