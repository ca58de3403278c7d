import { ProvisoError } from "../../core/error.ts";
import type { Site } from "../../engine/drive.ts";
import type { Records } from "../../rules/records.ts";
import type { Store } from "../../store/store.ts";
import type { Files } from "../../subjects/files.ts";
import { usesWorkingDirectory } from "../../workflow/working-directory.ts";
import type { Workspace } from "../workspace.ts";

// On a shared store, a run belongs to the runner whose folder it works in. Use cases reach a run's files only
// through this file, so that none mistakes another checkout for that folder.

/** The runner's name for a run that needs a folder but records no runner, such as an imported run. */
const unknownRunner = "unknown";

/** The runner whose folder the run works in. `undefined` if any runner will do, or the store is embedded. */
export function findRunner(ws: Workspace, { state, project }: Records): string | undefined {
  if (state.started.runner !== undefined) return state.started.runner;

  return ws.isShared() && usesWorkingDirectory(state.plan) ? (project.copiedBy ?? unknownRunner) : undefined;
}

/** The run's runner, or `undefined` if that is this runner or there is none. */
export function findOtherRunner(ws: Workspace, run: Records): string | undefined {
  const owner = findRunner(ws, run);

  return owner === undefined || owner === ws.runner() ? undefined : owner;
}

/** Throws `RUN_ELSEWHERE` if the run works in another runner's folder. */
export function assertRunIsHere(ws: Workspace, run: Records): void {
  const owner = findOtherRunner(ws, run);
  if (owner === undefined) return;

  throw new ProvisoError(
    "RUN_ELSEWHERE",
    `Run ${run.state.run} works in the folder of the runner ${owner}, and its files are not knowable from here. ` +
      "Use the command there, or with --server, or start a run of your own with `proviso run`. " +
      "If that folder was moved or restored to here, set PROVISO_RUNNER to that name.",
  );
}

export function getRunFiles(ws: Workspace, run: Records): Files {
  assertRunIsHere(ws, run);

  return ws.files;
}

/** What the engine needs to drive the run here, or to end the processes that a dead writer left. */
export async function openEngineForRun(ws: Workspace, run: Records): Promise<Site> {
  assertRunIsHere(ws, run);

  return ws.site();
}

/**
 * Narrows the store's list of runs to those of this runner or of none. A server lists all runs, because every
 * server must give the same answer.
 */
export function scopeToRunner(ws: Workspace, store: Store): Store {
  const runner = ws.tenant === undefined ? ws.runner() : undefined;

  return runner === undefined ? store : { ...store, runs: (filter) => store.runs({ ...filter, runner }) };
}
