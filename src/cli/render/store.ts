// Renders the output of `store copy`.
import type { CopyView } from "../../project/admin/store-copy/store-copy.ts";
import type { Style } from "../terminal/style.ts";
import { renderAudit } from "./records.ts";
import { renderStatusLine } from "./status-line.ts";
import { formatCount, formatSize } from "./units.ts";

export function renderCopy(view: CopyView, style: Style): string[] {
  const heading = view.copied
    ? `Copied the store to ${view.database}.`
    : `The store was already copied to ${view.database}. That copy held:`;

  const counts = [
    `${formatCount(view.runs, "run")}, ${formatCount(view.events, "event")}`,
    `${formatCount(view.blobs, "blob")}, ${formatCount(view.evidence, "evidence file")}, ${formatSize(view.bytes)}`,
    view.rows > 0 && `${formatCount(view.rows, "row")} of the server's tables`,
    view.jobs > 0 && `${formatCount(view.jobs, "job")} for \`proviso worker\``,
    view.unfinished_logs > 0 &&
      `${formatCount(view.unfinished_logs, "unfinished log")}, which this folder's runner takes up`,
  ].filter(Boolean);

  return [
    renderStatusLine("passed", heading, style),
    ...counts.map((line) => `  ${line}`),
    ...renderAudit(view.audit, "the database", style),
    `The runs belong to the runner ${view.runner}.`,
    "Set PROVISO_DATABASE_URL wherever proviso runs, hooks included: the embedded store now authorizes nothing.",
  ];
}
