// Renders the table of `proviso runs`.
import type { RunSummary } from "../../project/views.ts";
import type { Style } from "../terminal/style.ts";
import { renderNext } from "./status-line.ts";
import { createStateCell, renderTable } from "./table.ts";
import { formatTime } from "./units.ts";

/** `start` is the command that would start the first run. */
export function renderRuns({ runs }: { runs: readonly RunSummary[] }, start: string, style: Style): string[] {
  if (runs.length === 0) return ["There are no runs yet.", ...renderNext([start], style)];

  const showsWorktrees = runs.some(({ worktree }) => worktree?.here === false);
  const rows = runs.map((run) => [
    { text: run.run },
    { text: run.workflow },
    createStateCell(run.status),
    { text: formatTime(run.started_at ?? "") },
    { text: run.started_by ?? "" },
    ...(showsWorktrees ? [{ text: run.worktree?.name ?? "" }] : []),
  ]);

  return renderTable(
    ["RUN", "WORKFLOW", "STATUS", "STARTED", "BY", ...(showsWorktrees ? ["WORKTREE"] : [])],
    rows,
    style,
  );
}
