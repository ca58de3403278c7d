import { ProvisoError } from "../../core/error.ts";
import { load } from "../../engine/ledger.ts";
import { computeRunPosition } from "../../rules/position.ts";
import type { RunEntry, Store } from "../../store/store.ts";
import { withWriterState } from "../runs/liveness.ts";
import type { RunSummary } from "../views.ts";
import type { Workspace } from "../workspace.ts";

/** Lists runs, newest first. A run whose journal does not verify is listed as `broken`. */
export async function listRuns(
  ws: Workspace,
  options: { readonly limit?: number } = {},
): Promise<RunSummary[]> {
  const store = await ws.store();
  if (!store) return [];

  const summaries: RunSummary[] = [];
  for (const entry of await store.runs({ limit: options.limit }))
    summaries.push(await summarizeRun(store, entry));

  return summaries;
}

async function summarizeRun(store: Store, { run, workflow, plan }: RunEntry): Promise<RunSummary> {
  try {
    const { state, driven } = await withWriterState({ ...(await load(store, run)), store });
    const { at, actor } = state.started;

    return {
      run,
      workflow,
      plan,
      status: computeRunPosition(state, driven).status,
      started_at: at,
      started_by: actor,
    };
  } catch (error) {
    if (!(error instanceof ProvisoError && error.code === "JOURNAL_BROKEN")) throw error;

    return { run, workflow, plan, status: "broken", started_at: null, started_by: null };
  }
}
