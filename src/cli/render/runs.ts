import type { RunSummary } from "../../project/views.ts";
import type { Style } from "../terminal/style.ts";
import { renderNext } from "./marks.ts";
import { renderTable, stateCell } from "./table.ts";
import { moment } from "./units.ts";

export function renderRuns({ runs }: { runs: readonly RunSummary[] }, style: Style): string[] {
  if (runs.length === 0) return ["There are no runs yet.", ...renderNext(["proviso run"], style)];

  const rows = runs.map((run) => [
    { text: run.run },
    { text: run.workflow },
    stateCell(run.status),
    { text: moment(run.started_at ?? "") },
    { text: run.started_by ?? "" },
  ]);

  return renderTable(["RUN", "WORKFLOW", "STATUS", "STARTED", "BY"], rows, style);
}
