// Renders the output of `prove` and `check-proof`.
import { formatList } from "../../core/words.ts";
import type { ProvedView } from "../../project/commands/prove.ts";
import type { ProofView, ValidProof } from "../../project/queries/check-proof.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderNext, renderStatusLine } from "./status-line.ts";
import { formatCount } from "./units.ts";

export function renderProved(view: ProvedView, style: Style): string[] {
  const { operation, run, plan, subjects } = view;

  return [
    renderStatusLine(
      "passed",
      `Wrote ${"file" in view ? view.file : "a proof of HEAD"}: ${operation} in run ${run}, on ${formatCount(subjects, "subject")}.`,
      style,
    ),
    `Its plan is ${plan}.`,
    ...renderNext("ref" in view ? [`git push origin ${view.ref}`] : [], style),
  ];
}

export function renderProof(view: ProofView, style: Style): string[] {
  if (!view.valid)
    return [renderStatusLine("failed", `The proof is refused (${view.code}). ${view.reason}`, style)];

  return [
    renderStatusLine(
      "passed",
      `The proof holds: ${view.gate} grants ${view.operation} on these files.`,
      style,
    ),
    ...[...renderSignedFacts(view), ...renderReportedFacts(view), ...renderUnchecked(view)].map(
      escapeForTerminal,
    ),
  ];
}

function renderSignedFacts({ approvals, subjects, workflow, plan, run }: ValidProof): string[] {
  return [
    "",
    "Signed by approvers:",
    ...approvals.map(({ gate, decision, signer, at }) => `  ${gate} was ${decision} by ${signer} at ${at}`),
    `  the exact bytes of ${formatCount(subjects, "subject")}, in run ${run} of ${workflow}`,
    `  the plan ${plan}`,
  ];
}

function renderReportedFacts({ prover, reported }: ValidProof): string[] {
  return [
    "",
    `Only the word of whoever ran the checks (the proof is signed by ${prover.signer}):`,
    ...reported.map(({ gate, decision }) => `  ${gate} ${decision === "passed" ? "" : "was "}${decision}`),
    "  no later rejection or cancellation was left out, and the plan was not revoked",
  ];
}

function renderUnchecked({ unchecked, plan_pinned }: ValidProof): string[] {
  return [
    "",
    "Not checked:",
    ...(plan_pinned ? [] : ["  the plan: without --plan, any plan that these signers approved is accepted"]),
    ...(unchecked.length > 0 ? [`  ${formatList(unchecked)}: cannot be looked at offline`] : []),
    "  whether this proof was used before",
  ];
}
