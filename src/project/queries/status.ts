import { load } from "../../engine/ledger.ts";
import { isQueued } from "../runs/queued.ts";
import { type RunChoice, type SelectedRun, selectRun } from "../runs/select.ts";
import { buildRunView, type RunViewOptions } from "../runs/view.ts";
import { hasWriter } from "../runs/writer.ts";
import type { RunView } from "../views.ts";
import type { Workspace } from "../workspace.ts";

export async function status(
  ws: Workspace,
  choice: RunChoice & Pick<RunViewOptions, "byGates"> = {},
): Promise<RunView> {
  const seen = await withQueue(await selectRun(ws, choice));

  return buildRunView(ws, seen.store, seen, {
    driven: seen.driven,
    queued: seen.queued,
    byGates: choice.byGates && seen.state.status === "succeeded",
  });
}

/** Adds whether a live process drives the run, and whether the run waits for a worker. */
export async function withQueue(
  selected: SelectedRun,
): Promise<SelectedRun & { readonly driven: boolean; readonly queued: boolean }> {
  const { store, state, head } = selected;
  // The queue is read first. A job that ends in between has written its events, so the next read sees them.
  const from = await store.shared?.runners.findContinuation(state.run);
  const seen = await withWriter(selected);
  if (store.shared && !seen.driven && seen.head.count !== head.count) return withQueue(seen);

  return { ...seen, queued: !seen.driven && isQueued(seen.state, from) };
}

/** Adds whether a live process drives the run. Reloads the run if that process has just finished. */
export async function withWriter(selected: SelectedRun): Promise<SelectedRun & { readonly driven: boolean }> {
  const { store, state, head } = selected;
  if (state.status !== "running" && state.unsettled.size === 0) return { ...selected, driven: false };
  if (await hasWriter(store, state.run)) return { ...selected, driven: true };

  // A writer that has just finished must not look like one that died.
  const moved = (await store.head(state.run))?.count !== head.count;

  return moved
    ? withWriter({ ...(await load(store, state.run, state.plan)), store })
    : { ...selected, driven: false };
}
