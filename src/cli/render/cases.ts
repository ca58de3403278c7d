// Renders the cases and totals of a dataset, and a calibration's error rates.
import type {
  CalibrationView,
  CaseView,
  ErrorRate,
  VerdictCounts,
  VerdictName,
} from "../../project/verify/views.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderStatusLine } from "./status-line.ts";
import { renderTable } from "./table.ts";
import { formatCount } from "./units.ts";
import { renderIndented } from "./verification.ts";

/** Beyond this many, cases are only counted. The JSON document and the JUnit report have them all. */
export const maxCasesShown = 100;

export function formatCaseName({ row, line, files = {} }: CaseView): string {
  return `${Object.values(files).join(", ") || `row ${row}`} (line ${line})`;
}

export function listReasons({ reason, requirements }: CaseView): string[] {
  return reason ? [reason] : requirements.map(({ id, reason }) => `${id}: ${reason}`);
}

export function renderCase(judged: CaseView, style: Style, remark = ""): string[] {
  const { verdict } = judged;

  return [
    renderStatusLine(
      remark && verdict === "passed" ? "warning" : verdict,
      `${formatCaseName(judged)} ${verdict}${remark}`,
      style,
    ),
    ...listReasons(judged).flatMap((reason) => renderIndented(reason, style)),
  ];
}

export function computeOverallVerdict({ failed, inconclusive }: VerdictCounts): VerdictName {
  if (failed > 0) return "failed";

  return inconclusive > 0 ? "inconclusive" : "passed";
}

export function renderTally(verifier: string, tally: VerdictCounts, style: Style): string {
  const { total, passed, failed, inconclusive } = tally;
  const counts = `${passed} passed, ${failed} failed, ${inconclusive} inconclusive`;

  return renderStatusLine(
    computeOverallVerdict(tally),
    `${verifier}, ${formatCount(total, "case")}: ${counts}.`,
    style,
  );
}

export function renderCalibration(view: CalibrationView, style: Style): string[] {
  const head = ["error", "labelled", "wrong", "rate", "95% interval", "inconclusive"];
  const rows = [
    ["false pass", "failed", ...formatErrorRate(view.false_pass)],
    ["false fail", "passed", ...formatErrorRate(view.false_fail)],
  ].map((row) => row.map((text) => ({ text })));

  const judge = view.models.length > 0 ? view.models.join(", ") : "no model";

  return [
    ...renderTable(head, rows, style),
    "",
    escapeForTerminal(`Wrote ${view.file}. It holds for this card, unchanged, with ${judge}.`),
  ];
}

function formatErrorRate({ errors, conclusive, inconclusive, rate, interval }: ErrorRate): string[] {
  const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

  return [
    `${errors} of ${conclusive}`,
    rate === null ? "unknown" : percent(rate),
    interval.map(percent).join(" to "),
    String(inconclusive),
  ];
}
