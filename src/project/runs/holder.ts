import { ProvisoError } from "../../core/error.ts";
import type { Site } from "../../engine/drive.ts";
import type { Loaded } from "../../engine/ledger.ts";
import type { Store } from "../../store/store.ts";
import type { Files } from "../../subjects/files.ts";
import { touchesFolder } from "../../workflow/footing.ts";
import type { Workspace } from "../workspace.ts";

// A use case gets at a run's folder through `filesOf` and `siteOf` alone, so none can take another copy for it.

export type Run = Pick<Loaded, "state" | "project">;

/** For a run that needs a folder and whose records name none, as when they were imported by other means. */
const unknownRunner = "unknown";

/** The runner whose folder the run works in. `undefined` if it can go anywhere, or the store is embedded. */
export function holderOf(ws: Workspace, { state, project }: Run): string | undefined {
  if (state.started.runner !== undefined) return state.started.runner;

  return ws.isShared() && touchesFolder(state.plan) ? (project.copiedBy ?? unknownRunner) : undefined;
}

/** The run's holder, if that is another runner. */
export function otherHolderOf(ws: Workspace, run: Run): string | undefined {
  const holder = holderOf(ws, run);

  return holder === undefined || holder === ws.runner() ? undefined : holder;
}

export function demandHere(ws: Workspace, run: Run): void {
  const holder = otherHolderOf(ws, run);
  if (holder === undefined) return;

  throw new ProvisoError(
    "RUN_ELSEWHERE",
    `Run ${run.state.run} works in the folder of the runner ${holder}, and its files are not knowable from here. ` +
      "Use the command there, or with --server, or start a run of your own with `proviso run`. " +
      "If that folder was moved or restored to here, set PROVISO_RUNNER to that name.",
  );
}

export function filesOf(ws: Workspace, run: Run): Files {
  demandHere(ws, run);

  return ws.files;
}

/** Where the run is driven, and where a dead writer's processes are found. */
export async function siteOf(ws: Workspace, run: Run): Promise<Site> {
  demandHere(ws, run);

  return ws.site();
}

/**
 * The store, listing only the runs that its index gives to this runner or to none. A server lists them all,
 * since every server must give the same answer.
 */
export function nearby(ws: Workspace, store: Store): Store {
  const runner = ws.tenant === undefined ? ws.runner() : undefined;

  return runner === undefined ? store : { ...store, runs: (filter) => store.runs({ ...filter, runner }) };
}
