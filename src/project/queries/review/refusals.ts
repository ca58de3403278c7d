import { decisionKinds } from "../../../gates/gate.ts";
import type { SubjectSet } from "../../../gates/subject-set.ts";
import { checkDecisionRequest } from "../../../rules/decision-checks.ts";
import type { Records } from "../../../rules/records.ts";
import type { GateStep } from "../../../workflow/plan.ts";
import { bindsEditedPlan } from "../../runs/plan-edits.ts";
import { describeRunWorktree, findRunFolder } from "../../runs/runner.ts";
import type { RefusedDecision } from "../../views.ts";
import type { Workspace } from "../../workspace.ts";

/**
 * Lists the decisions that this actor may not make now. A missing signature is reported only if there is no
 * other reason.
 */
export async function listRefusedDecisions(
  ws: Workspace,
  records: Records,
  gate: GateStep,
  bound: SubjectSet,
): Promise<readonly RefusedDecision[]> {
  const isPlanEdited = await bindsEditedPlan(findRunFolder(ws, records) ?? ws.dir, records.state, bound);
  const decisionRequest = {
    gate,
    bound,
    isPlanEdited,
    folder: describeRunWorktree(ws, records)?.dir ?? undefined,
    actor: ws.actor,
    comment: "a reason",
    expect: undefined,
    seen: 0,
    at: Date.now(),
  };

  return decisionKinds.flatMap((decision) => {
    const refusal =
      (gate.gate.approvers &&
        checkDecisionRequest(records, { ...decisionRequest, decision, isSigned: true })) ??
      checkDecisionRequest(records, { ...decisionRequest, decision, isSigned: false });

    return refusal ? [{ decision, code: refusal.code, reason: refusal.message }] : [];
  });
}
