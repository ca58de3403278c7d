// Writes a run's journal as JSON Lines, and audits such an export.
import { canonicalJson } from "../core/digest.ts";
import { parseUnambiguous } from "../core/exact-json.ts";
import { isObject } from "../core/json.ts";
import type { AuditFinding, FindingCause } from "./audit/finding.ts";
import { auditRun } from "./audit/run.ts";
import type { StoredJournal } from "./chain.ts";
import type { Head, JournalRow } from "./row.ts";

/**
 * Each event with its hash, then a closing line with the count and the head, so that truncation can be
 * detected.
 */
export function* exportLines(journal: string, { head, rows }: StoredJournal): Iterable<string> {
  for (const { body, hash } of rows) yield `${body.slice(0, -1)},"hash":${JSON.stringify(hash)}}`;

  yield JSON.stringify({ type: "end", journal, count: head?.count, head: head?.hash });
}

export interface ExportAudit {
  readonly events: number;
  readonly findings: readonly AuditFinding[];
}

/** Checks an export. Blank lines and the spacing of the JSON carry no meaning. */
export async function auditExport(lines: AsyncIterable<string>): Promise<ExportAudit> {
  const rows: JournalRow[] = [];
  const lineOfRow: number[] = [];
  let journal: string | null = null;
  let head: Head | undefined;
  let line = 0;

  const refuse = (cause: FindingCause, text: string): ExportAudit => ({
    events: rows.length,
    findings: [{ journal, seq: null, line, cause, message: `line ${line} ${text}` }],
  });

  for await (const text of lines) {
    line += 1;
    if (text.trim() === "") continue;

    if (text.includes("\0")) return refuse("unreadable", "is not UTF-8 text: save the export as UTF-8");

    const entry = parseExportLine(text);
    if (!entry) return refuse("unreadable", "is no event of an export");
    if (head) return refuse("head" in entry ? "duplicate" : "reordered", "comes after the closing line");

    journal ??= entry.journal;
    if ("head" in entry && entry.journal !== journal) return refuse("foreign", "closes another journal");
    if ("head" in entry) head = entry.head;
    else rows.push({ seq: rows.length + 1, hash: entry.hash, body: entry.body });
    lineOfRow.push(line);
  }

  line += 1;
  if (journal === null) return refuse("missing", "is missing: the export is empty");
  if (!head) return refuse("missing", "is missing: an export ends with a closing line");

  const findings = auditRun(journal, { head, rows }).findings.map((finding) => ({
    ...finding,
    line: lineOfRow[finding.cause === "head" ? rows.length : (finding.seq ?? 1) - 1] ?? line,
  }));

  return { events: rows.length, findings };
}

type Entry = { readonly journal: string } & (Omit<JournalRow, "seq"> | { readonly head: Head });

function parseExportLine(text: string): Entry | undefined {
  const value = parseUnambiguous(text.trim(), Number.POSITIVE_INFINITY);
  if (!isObject(value) || typeof value.journal !== "string") return undefined;

  const { hash, ...event } = value;
  if (value.type === "end") {
    const { count, head, journal } = value;
    const whole = typeof count === "number" && typeof head === "string" && Object.keys(value).length === 4;
    return whole ? { journal, head: { count, hash: head } } : undefined;
  }

  try {
    return typeof hash === "string"
      ? { journal: value.journal, hash, body: canonicalJson(event) }
      : undefined;
  } catch {
    return undefined;
  }
}
