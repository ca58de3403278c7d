import type { CopyView } from "../../project/admin/store-copy/store-copy.ts";
import type { Style } from "../terminal/style.ts";
import { marked } from "./marks.ts";
import { renderAudit } from "./records.ts";
import { count, size } from "./units.ts";

export function renderCopy(view: CopyView, style: Style): string[] {
  const heading = view.copied
    ? `Copied the store to ${view.database}.`
    : `The store was already copied to ${view.database}. That copy held:`;

  const counts = [
    `${count(view.runs, "run")}, ${count(view.events, "event")}`,
    `${count(view.blobs, "blob")}, ${count(view.evidence, "evidence file")}, ${size(view.bytes)}`,
    view.rows > 0 && `${count(view.rows, "row")} of the server's tables`,
    view.jobs > 0 && `${count(view.jobs, "job")} for \`proviso worker\``,
    view.unfinished_logs > 0 &&
      `${count(view.unfinished_logs, "unfinished log")}, which this folder's runner takes up`,
  ].filter(Boolean);

  return [
    marked("passed", heading, style),
    ...counts.map((line) => `  ${line}`),
    ...renderAudit(view.audit, "the database", style),
    `The runs belong to the runner ${view.runner}.`,
    "Set PROVISO_DATABASE_URL wherever proviso runs, hooks included: the embedded store now authorizes nothing.",
  ];
}
