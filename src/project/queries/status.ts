import { withQueueState } from "../runs/liveness.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import { buildRunView, type RunViewOptions } from "../runs/view.ts";
import type { RunView } from "../views.ts";
import type { Workspace } from "../workspace.ts";

/** `proviso status`: the view of a run as it is now. */
export async function getStatus(
  ws: Workspace,
  choice: RunChoice & Pick<RunViewOptions, "byGates"> = {},
): Promise<RunView> {
  const seen = await withQueueState(await selectRun(ws, choice));

  return buildRunView(ws, seen.store, seen, {
    driven: seen.driven,
    queued: seen.queued,
    byGates: choice.byGates && seen.state.status === "succeeded",
  });
}
