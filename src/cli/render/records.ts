// Renders the output of `audit`, `gc`, `redact` and `export`.
import type { RedactView } from "../../project/admin/redact/redact.ts";
import type { AuditView, GcView } from "../../project/views.ts";
import { escapeForTerminal, escapeJsonForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderStatusLine } from "./status-line.ts";
import { formatCount, formatSize } from "./units.ts";

export function renderAudit(view: AuditView, scope: string, style: Style): string[] {
  const checked = [
    formatCount(view.journals, "journal"),
    formatCount(view.events, "event"),
    formatCount(view.blobs, "blob"),
  ];
  if (view.redacted > 0) checked.push(`${view.redacted} of them redacted`);
  const verdict = view.ok ? "passed" : `failed, with ${formatCount(view.findings.length, "finding")}`;

  return [
    ...view.findings.map((finding) => renderStatusLine("failed", describeFinding(finding), style)),
    renderStatusLine(
      view.ok ? "passed" : "failed",
      `The audit of ${scope} ${verdict}: ${checked.join(", ")}.`,
      style,
    ),
  ];
}

function describeFinding({ journal, seq, line, cause, message }: AuditView["findings"][number]): string {
  const place = [
    line !== undefined && `line ${line}`,
    journal !== null && `journal ${journal}`,
    seq !== null && `event ${seq}`,
  ].filter(Boolean);

  return `${place.join(", ") || "overall"} (${cause}): ${message}`;
}

export function renderGc({ removed, bytes, dry_run }: GcView, style: Style): string[] {
  const words = `${dry_run ? "Would remove" : "Removed"} ${formatCount(removed, "blob")}, ${formatSize(bytes)}.`;

  return [renderStatusLine("passed", removed === 0 ? "There is nothing to remove." : words, style)];
}

export function renderRedaction({ removed, quoted, unset, dry_run }: RedactView, style: Style): string[] {
  const words = `${dry_run ? "Would redact" : "Redacted"} ${formatCount(removed.length, "blob")}.`;

  return [
    ...removed.map(({ digest, name }) => `  ${digest.slice(0, 19)}  ${escapeForTerminal(name)}`),
    renderStatusLine("passed", removed.length === 0 ? "The store has no such content." : words, style),
    ...quoted.map(
      ({ run, step }) =>
        `The journal of run ${run} still holds some of what ${step} printed, and cannot be changed. Replace any secret in it.`,
    ),
    ...unset.map((name) => `${name} is not set, so it was not searched for. Set it and run this again.`),
  ];
}

/** An export is evidence, so its bytes are left alone unless they go to a terminal. */
export function* renderExportLines(lines: Iterable<string>, style: Style): Iterable<string> {
  for (const line of lines) yield `${Number.isFinite(style.columns) ? escapeJsonForTerminal(line) : line}\n`;
}

export function* renderExportJson(run: string, lines: Iterable<string>): Iterable<string> {
  let separator = "";

  yield `{"run":${escapeJsonForTerminal(JSON.stringify(run))},"lines":[`;

  for (const line of lines) {
    yield `${separator}\n${escapeJsonForTerminal(JSON.stringify(line))}`;
    separator = ",";
  }

  yield "\n]}\n";
}
