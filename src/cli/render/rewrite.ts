// Shows a push that would rewrite or delete a remote's history.
import type { RewriteView } from "../../project/rewrite-view.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderNext, renderStatusLine } from "./status-line.ts";

export function renderRewrite(view: RewriteView): string[] {
  return [`The push would ${view.summary}.`, `URL: ${view.url}`, ...listDropped(view)].map(escapeForTerminal);
}

export function renderRewriteDecision(view: RewriteView, style: Style): string[] {
  const words = `${view.state === "approved" ? "For the next 24 hours, a push may" : "No push may"} ${view.summary}.`;

  return [renderStatusLine(view.state, words, style), ...renderNext(view.next, style)];
}

function listDropped({ dropped, to }: RewriteView): string[] {
  if (!dropped) return ["This clone lacks the commits, so what would be dropped cannot be shown."];

  const { commits, total } = dropped;
  if (total === 0) return [to ? "It drops no commit." : "Other branches of the remote hold all its commits."];

  return [
    `It drops ${total} ${total === 1 ? "commit" : "commits"}:`,
    ...commits.map(({ id, author, subject }) => `  ${id.slice(0, 12)}  ${subject} (${author})`),
    ...(total > commits.length ? [`  and ${total - commits.length} more`] : []),
  ];
}
