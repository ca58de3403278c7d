import type { ConformanceView } from "../../project/context/check.ts";
import type { QueryView } from "../../project/context/query.ts";
import type { HeldContextView } from "../../project/context/verify.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { marked, renderNext } from "./marks.ts";
import { count } from "./units.ts";

/** A pipe gets the exact bytes, since they are a prompt's. Only a terminal has a width. */
export function renderComposed(text: string, style: Style): string {
  return Number.isFinite(style.columns) ? text.split(/\r?\n/).map(visible).join("\n") : text;
}

export function renderNotices({ notices, frames, ok }: QueryView, style: Style): string[] {
  const none = frames.length === 0 && ok ? ["No frame was found for that goal and budget."] : [];

  return [...notices.map((notice) => marked("warning", notice, style)), ...none];
}

export function renderHeld({ run, retained, dropped, next }: HeldContextView, style: Style): string[] {
  const held = count(retained.length + dropped.length, "frame");

  return [
    ...dropped.map(({ explanation }) => marked("stale", explanation, style)),
    marked(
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
      marked(status, `${name.padEnd(width)}  ${status.padEnd(7)}  ${reason}`, style),
    ),
    "",
    `${tally.join(", ")}.`,
  ];
}
