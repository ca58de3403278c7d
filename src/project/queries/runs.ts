import { ProvisoError } from "../../core/error.ts";
import { loadRun } from "../../engine/journal-writer.ts";
import { computeRunPosition } from "../../rules/run-position.ts";
import type { RunEntry, Store } from "../../store/store.ts";
import { withWriterState } from "../runs/liveness.ts";
import { describeRunWorktree, scopeToWorktree } from "../runs/runner.ts";
import type { RunSummary } from "../views.ts";
import type { Workspace } from "../workspace.ts";

/** Lists this worktree's runs, newest first. A server lists all. A run whose journal does not verify is listed as `broken`. */
export async function listRuns(
  ws: Workspace,
  options: { readonly limit?: number; readonly all?: boolean } = {},
): Promise<RunSummary[]> {
  const store = await ws.store();
  if (!store) return [];

  const summaries: RunSummary[] = [];
  const listed = options.all || ws.tenant !== undefined ? store : scopeToWorktree(ws, store);
  for (const entry of await listed.runs({ limit: options.limit }))
    summaries.push(await summarizeRun(ws, store, entry));

  return summaries;
}

async function summarizeRun(
  ws: Workspace,
  store: Store,
  { run, workflow, plan }: RunEntry,
): Promise<RunSummary> {
  try {
    const { state, project, driven } = await withWriterState({ ...(await loadRun(store, run)), store });
    const { at, actor } = state.started;
    const worktree = describeRunWorktree(ws, { state, project });

    return {
      run,
      workflow,
      plan,
      status: computeRunPosition(state, driven).status,
      started_at: at,
      started_by: actor,
      ...(worktree && { worktree }),
    };
  } catch (error) {
    if (!(error instanceof ProvisoError && error.code === "JOURNAL_BROKEN")) throw error;

    return { run, workflow, plan, status: "broken", started_at: null, started_by: null };
  }
}
