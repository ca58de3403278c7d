// Renders the result of `proviso ci` for a job's log, its Markdown summary and its annotations. Names, comments and
// output come from the pull request, so each stays text in each of the three.
import { computeDigest } from "../../core/digest.ts";
import type { Annotation, CiView } from "../../project/ci/views.ts";
import type { ValidProof } from "../../project/queries/check-proof.ts";
import { escapeForTerminal, stripControlCodes } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderProof } from "./proof.ts";
import { renderStatusLine } from "./status-line.ts";
import { formatCount } from "./units.ts";

/** No line starts with untrusted text, since GitHub obeys a line that starts with `::`, even after spaces. */
export function renderCi(view: CiView, style: Style): string[] {
  const { accepted, commit, base, proof, checks = [], left_out = [], annotations } = view;
  const verdict = `${commit.slice(0, 12)} is ${accepted ? "accepted" : "refused"} under the policy of ${base.slice(0, 12)}.`;
  const problems = annotations.filter(({ line }) => line === undefined);
  const details = [
    ...(proof?.valid ? renderProof(proof, style) : []),
    ...checks.map(({ step, status }) => renderStatusLine(status, `${step} ${status}`, style)),
    ...(left_out.length > 0 ? [`Not judged here: ${left_out.join(", ")}`] : []),
    ...problems.flatMap(({ title, message }) => ["", `${title}:`, ...stripControlCodes(message).split("\n")]),
  ];

  return [
    renderStatusLine(accepted ? "passed" : "failed", verdict, style),
    ...details.map((line) => `| ${line}`.trimEnd()),
  ];
}

export function renderCiSummary(view: CiView): string {
  const { accepted, commit, base, workflow, proof, checks = [], left_out = [], annotations } = view;
  const problems = annotations.filter(({ line }) => line === undefined);

  const paragraphs = [
    `## proviso: ${accepted ? "accepted" : "refused"}`,
    `Commit ${toCode(commit.slice(0, 12))}, under the workflow ${toCode(workflow)} of ${toCode(base.slice(0, 12))}.`,
    ...(proof?.valid ? summarizeProof(proof) : []),
    checks.map(({ step, status }) => `- ${toCode(step)}: ${status}`).join("\n"),
    left_out.length > 0 ? `Not judged here: ${left_out.map(toCode).join(", ")}.` : "",
    ...problems.flatMap(({ title, message }) => [`### ${toCode(title)}`, toCodeBlock(message)]),
  ];

  return `${paragraphs.filter(Boolean).join("\n\n")}\n\n`;
}

function summarizeProof({ approvals, subjects, reported, prover, unchecked }: ValidProof): string[] {
  const signed = approvals.map(({ gate, decision, signer, at, comment }) => {
    const said = comment ? `: ${toCode(comment.replace(/\s+/g, " ").slice(0, 1000))}` : "";

    return `- ${toCode(gate)} was ${decision} by ${toCode(signer)} at ${toCode(at)}${said}`;
  });

  return [
    `Signed, for the exact bytes of ${formatCount(subjects, "subject")}:`,
    signed.join("\n"),
    reported.length > 0 ? `Not run again here, and taken on the word of ${toCode(prover.signer)}:` : "",
    reported.map(({ gate, decision }) => `- ${toCode(gate)}: ${toCode(decision)}`).join("\n"),
    unchecked.length > 0 ? `Not checked: ${unchecked.map(toCode).join(", ")}.` : "",
  ];
}

/** A code span is the one place where Markdown makes no link, mention or HTML of its text. */
function toCode(text: string): string {
  const line = escapeForTerminal(text);
  const fence = buildFence(line, 1);
  const pad = line.includes("`") ? " " : "";

  return fence + pad + line + pad + fence;
}

function toCodeBlock(text: string): string {
  const plain = stripControlCodes(text);
  const fence = buildFence(plain, 3);

  return `${fence}text\n${plain}\n${fence}`;
}

function buildFence(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function formatWorkflowCommand({ level, title, message, file, line }: Annotation): string {
  const encode = (text: string, special: RegExp): string =>
    stripControlCodes(text).replace(special, encodeURIComponent);
  const properties = Object.entries({ title, file, line }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encode(String(value), /[%\n:,]/g)}`,
  );

  return `::${level} ${properties.join(",")}::${encode(message, /[%\n]/g)}`;
}

export function formatCodeQuality(annotations: readonly Annotation[]): string {
  const issues = annotations.map(({ level, title, message, file, line = 1 }) => ({
    check_name: title,
    description: stripControlCodes(`${title}: ${message}`),
    fingerprint: computeDigest(JSON.stringify([title, file, line, message])).slice(-32),
    severity: level === "error" ? "blocker" : "minor",
    location: { path: file, lines: { begin: line } },
  }));

  return `${JSON.stringify(issues, null, 2)}\n`;
}
