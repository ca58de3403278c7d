import type { RedactView } from "../../project/admin/redact/redact.ts";
import type { AuditView, GcView } from "../../project/views.ts";
import { inertJson, visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { marked } from "./marks.ts";
import { count, size } from "./units.ts";

export function renderAudit(view: AuditView, scope: string, style: Style): string[] {
  const checked = [count(view.journals, "journal"), count(view.events, "event"), count(view.blobs, "blob")];
  if (view.redacted > 0) checked.push(`${view.redacted} of them redacted`);
  const verdict = view.ok ? "passed" : `failed, with ${count(view.findings.length, "finding")}`;

  return [
    ...view.findings.map((finding) => marked("failed", describe(finding), style)),
    marked(view.ok ? "passed" : "failed", `The audit of ${scope} ${verdict}: ${checked.join(", ")}.`, style),
  ];
}

function describe({ journal, seq, line, cause, message }: AuditView["findings"][number]): string {
  const place = [
    line !== undefined && `line ${line}`,
    journal !== null && `journal ${journal}`,
    seq !== null && `event ${seq}`,
  ].filter(Boolean);

  return `${place.join(", ") || "overall"} (${cause}): ${message}`;
}

export function renderGc({ removed, bytes, dry_run }: GcView, style: Style): string[] {
  const words = `${dry_run ? "Would remove" : "Removed"} ${count(removed, "blob")}, ${size(bytes)}.`;

  return [marked("passed", removed === 0 ? "There is nothing to remove." : words, style)];
}

export function renderRedaction({ removed, quoted, unset, dry_run }: RedactView, style: Style): string[] {
  const words = `${dry_run ? "Would redact" : "Redacted"} ${count(removed.length, "blob")}.`;

  return [
    ...removed.map(({ digest, name }) => `  ${digest.slice(0, 19)}  ${visible(name)}`),
    marked("passed", removed.length === 0 ? "The store has no such content." : words, style),
    ...quoted.map(
      ({ run, step }) =>
        `The journal of run ${run} still holds some of what ${step} printed, and cannot be changed. Replace any secret in it.`,
    ),
    ...unset.map((name) => `${name} is not set, so it was not searched for. Set it and run this again.`),
  ];
}

/** An export is evidence, so its bytes are left alone unless they go to a terminal. */
export function* exportAsLines(lines: Iterable<string>, style: Style): Iterable<string> {
  for (const line of lines) yield `${Number.isFinite(style.columns) ? inertJson(line) : line}\n`;
}

export function* exportAsJson(run: string, lines: Iterable<string>): Iterable<string> {
  let separator = "";

  yield `{"run":${inertJson(JSON.stringify(run))},"lines":[`;

  for (const line of lines) {
    yield `${separator}\n${inertJson(JSON.stringify(line))}`;
    separator = ",";
  }

  yield "\n]}\n";
}
