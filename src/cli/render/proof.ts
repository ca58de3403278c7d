import { listed } from "../../core/words.ts";
import type { ProvedView } from "../../project/commands/prove.ts";
import type { ProofView, ValidProof } from "../../project/queries/check-proof.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { marked } from "./marks.ts";
import { count } from "./units.ts";

export function renderProved({ file, operation, run, plan, subjects }: ProvedView, style: Style): string[] {
  return [
    marked("passed", `Wrote ${file}: ${operation} in run ${run}, on ${count(subjects, "subject")}.`, style),
    `Its plan is ${plan}.`,
  ];
}

export function renderProof(view: ProofView, style: Style): string[] {
  if (!view.valid) return [marked("failed", `The proof is refused (${view.code}). ${view.reason}`, style)];

  return [
    marked("passed", `The proof holds: ${view.gate} grants ${view.operation} on these files.`, style),
    ...[...signed(view), ...reported(view), ...unchecked(view)].map(visible),
  ];
}

function signed({ approvals, subjects, workflow, plan, run }: ValidProof): string[] {
  return [
    "",
    "Signed by approvers:",
    ...approvals.map(({ gate, decision, signer, at }) => `  ${gate} was ${decision} by ${signer} at ${at}`),
    `  the exact bytes of ${count(subjects, "subject")}, in run ${run} of ${workflow}`,
    `  the plan ${plan}`,
  ];
}

function reported({ prover, reported }: ValidProof): string[] {
  return [
    "",
    `Only the word of whoever ran the checks (the proof is signed by ${prover.signer}):`,
    ...reported.map(({ gate, decision }) => `  ${gate} ${decision === "passed" ? "" : "was "}${decision}`),
    "  no later rejection or cancellation was left out, and the plan was not revoked",
  ];
}

function unchecked({ unchecked, plan_pinned }: ValidProof): string[] {
  return [
    "",
    "Not checked:",
    ...(plan_pinned ? [] : ["  the plan: without --plan, any plan that these signers approved is accepted"]),
    ...(unchecked.length > 0 ? [`  ${listed(unchecked)}: cannot be looked at offline`] : []),
    "  whether this proof was used before",
  ];
}
