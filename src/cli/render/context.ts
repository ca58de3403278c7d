// Renders the output of `context query`, `context verify` and `context check`.
import type { ConformanceView } from "../../project/context/check.ts";
import type { QueryView } from "../../project/context/query.ts";
import type { HeldContextView } from "../../project/context/verify.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderNext, renderStatusLine } from "./status-line.ts";
import { formatCount } from "./units.ts";

/** Escaped on a terminal, which is what a finite width means. A pipe gets the exact text, for use in a prompt. */
export function renderComposed(text: string, style: Style): string {
  return Number.isFinite(style.columns) ? text.split(/\r?\n/).map(escapeForTerminal).join("\n") : text;
}

export function renderNotices({ notices, frames, ok }: QueryView, style: Style): string[] {
  const none = frames.length === 0 && ok ? ["No frame was found for that goal and budget."] : [];

  return [...notices.map((notice) => renderStatusLine("warning", notice, style)), ...none];
}

export function renderHeld({ run, retained, dropped, next }: HeldContextView, style: Style): string[] {
  const held = formatCount(retained.length + dropped.length, "frame");

  return [
    ...dropped.map(({ explanation }) => renderStatusLine("stale", explanation, style)),
    renderStatusLine(
      dropped.length === 0 ? "passed" : "failed",
      `Run ${run} holds ${held}: ${retained.length} valid, ${dropped.length} dropped.`,
      style,
    ),
    ...renderNext(next, style),
  ];
}

export function renderConformance({ checks }: ConformanceView, style: Style): string[] {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const tally = (["passed", "failed", "skipped"] as const).map(
    (wanted) => `${checks.filter(({ status }) => status === wanted).length} ${wanted}`,
  );

  return [
    ...checks.map(({ name, status, reason }) =>
      renderStatusLine(status, `${name.padEnd(width)}  ${status.padEnd(7)}  ${reason}`, style),
    ),
    "",
    `${tally.join(", ")}.`,
  ];
}
