import type { DiffView } from "../project/views.ts";
import { showPaged } from "./pager.ts";
import { renderChanges, renderDiffSummary } from "./render/diff.ts";
import type { Screen } from "./terminal/screen.ts";

/** Pages the changes. What approving unlocks is printed after the pager, so quitting early does not skip it. */
export async function showDiff(
  screen: Screen,
  view: DiffView,
  { stat = false, pager = true } = {},
): Promise<void> {
  const changes = renderChanges(view, screen, stat);

  await (pager ? showPaged(screen, changes) : screen.lines(changes));
  await screen.lines(renderDiffSummary(view, screen));
}
