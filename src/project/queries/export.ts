import { exportLines } from "../../journal/export.ts";
import { foldRun } from "../../journal/fold.ts";
import type { Store } from "../../store/store.ts";
import { type RunChoice, resolveRunId } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";

/**
 * Exports a run's journal as JSON Lines. A broken journal is refused, so that an export cannot hide the
 * break.
 */
export async function exportRun(
  ws: Workspace,
  choice: RunChoice = {},
): Promise<{ run: string; lines: Iterable<string> }> {
  const run = await resolveRunId(ws, choice);
  const stored = await ((await ws.store()) as Store).read(run);
  foldRun(run, stored);

  return { run, lines: exportLines(run, stored) };
}
