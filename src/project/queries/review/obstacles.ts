// Finds what would still refuse a gate's operations after the gate is approved.
import { joinClauses } from "../../../rules/explain.ts";
import { explainRefusal } from "../../../rules/explain-refusal.ts";
import type { GateEvaluations } from "../../../rules/gate-evaluations.ts";
import { listGatesToJudge, type PermissionRefusal } from "../../../rules/permission.ts";
import type { GateStep, Plan } from "../../../workflow/plan.ts";
import { collectWithDependencies, listGrantedEffects } from "../../../workflow/structure.ts";
import { checkPermission } from "../../runs/permission.ts";
import type { SelectedRun } from "../../runs/select.ts";
import type { Obstacle } from "../../views.ts";
import type { Workspace } from "../../workspace.ts";

/** The gates that must be evaluated for `findObstacles`, including this one. */
export function listGatesForObstacles(plan: Plan, gate: GateStep): readonly GateStep[] {
  return [
    ...collectWithDependencies(plan, [
      gate,
      ...gate.gate.grants.flatMap((one) => listGatesToJudge(plan, one)),
    ]),
  ];
}

export async function findObstacles(
  ws: Workspace,
  run: Pick<SelectedRun, "store" | "state" | "project">,
  gate: GateStep,
  evaluations: GateEvaluations,
): Promise<readonly Obstacle[]> {
  const { state } = run;
  const obstacles = new Map<string, Obstacle>();

  for (const operation of gate.gate.grants) {
    const effects = listGrantedEffects(state.plan, gate).filter(({ requires }) => requires === operation);

    // If no step requires the operation, a hook or CI asks for it, with no step.
    for (const step of effects.length > 0 ? effects : [undefined]) {
      const { permission } = await checkPermission(ws, run, { operation, step, evaluations });
      const reasons = permission.allowed
        ? []
        : permission.reasons.filter((one) => remainsAfterApproval(one, gate));
      const reason = joinClauses(explainRefusal(state, evaluations, operation, reasons));

      if (reason) obstacles.set(`${operation} ${reason}`, { operation, reason });
    }
  }

  return [...obstacles.values()];
}

function remainsAfterApproval(reason: PermissionRefusal, gate: GateStep): boolean {
  switch (reason.kind) {
    case "gate_not_satisfied":
    case "approval_used":
    case "failed_before":
    case "overtaken":
      return false;
    case "earlier_gate_blocks":
      return reason.gate !== gate.id;
    default:
      return true;
  }
}
