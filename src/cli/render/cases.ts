import type {
  CalibrationView,
  CaseView,
  ErrorRate,
  VerdictCounts,
  VerdictName,
} from "../../project/verify/views.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { marked } from "./marks.ts";
import { renderTable } from "./table.ts";
import { count } from "./units.ts";
import { indented } from "./verification.ts";

/** Beyond this many, cases are only counted. The JSON document and the JUnit report have them all. */
export const mostCasesShown = 100;

export function nameOf({ row, line, files = {} }: CaseView): string {
  return `${Object.values(files).join(", ") || `row ${row}`} (line ${line})`;
}

export function reasonsOf({ reason, requirements }: CaseView): string[] {
  return reason ? [reason] : requirements.map(({ id, reason }) => `${id}: ${reason}`);
}

export function renderCase(judged: CaseView, style: Style, remark = ""): string[] {
  const { verdict } = judged;

  return [
    marked(
      remark && verdict === "passed" ? "warning" : verdict,
      `${nameOf(judged)} ${verdict}${remark}`,
      style,
    ),
    ...reasonsOf(judged).flatMap((reason) => indented(reason, style)),
  ];
}

export function verdictOf({ failed, inconclusive }: VerdictCounts): VerdictName {
  if (failed > 0) return "failed";

  return inconclusive > 0 ? "inconclusive" : "passed";
}

export function renderTally(verifier: string, tally: VerdictCounts, style: Style): string {
  const { total, passed, failed, inconclusive } = tally;
  const counts = `${passed} passed, ${failed} failed, ${inconclusive} inconclusive`;

  return marked(verdictOf(tally), `${verifier}, ${count(total, "case")}: ${counts}.`, style);
}

export function renderCalibration(view: CalibrationView, style: Style): string[] {
  const head = ["error", "labelled", "wrong", "rate", "95% interval", "inconclusive"];
  const rows = [
    ["false pass", "failed", ...figuresOf(view.false_pass)],
    ["false fail", "passed", ...figuresOf(view.false_fail)],
  ].map((row) => row.map((text) => ({ text })));

  const judge = view.models.length > 0 ? view.models.join(", ") : "no model";

  return [
    ...renderTable(head, rows, style),
    "",
    visible(`Wrote ${view.file}. It holds for this card, unchanged, with ${judge}.`),
  ];
}

function figuresOf({ errors, conclusive, inconclusive, rate, interval }: ErrorRate): string[] {
  const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

  return [
    `${errors} of ${conclusive}`,
    rate === null ? "unknown" : percent(rate),
    interval.map(percent).join(" to "),
    String(inconclusive),
  ];
}
