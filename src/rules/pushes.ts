// `git push` sends commits, not the working tree, so each must hold what was approved.
import type { EffectRefusal, Grant } from "../journal/events.ts";
import type { Step } from "../workflow/plan.ts";
import { explainGates, joinClauses } from "./explain.ts";
import { explainRefusal } from "./explain-refusal.ts";
import { judgePermission } from "./permission.ts";
import type { Records } from "./records.ts";
import { evaluateResolvedGates, type ResolvedGates } from "./standings.ts";

/** The gates' subjects in each commit that a step pushes, or why those commits cannot be determined. */
export type PushedGates =
  | readonly { readonly name: string; readonly id: string; readonly resolved: ResolvedGates }[]
  | { readonly unknown: string };

export function checkPushes(
  records: Records,
  step: Step,
  grant: Grant,
  pushes: PushedGates,
  now: number,
): EffectRefusal | undefined {
  const { state } = records;
  const { operation } = grant;
  if ("unknown" in pushes)
    return { kind: "push_unapproved", step: step.id, detail: pushes.unknown.replace(/\.$/, "") };

  for (const { name, id, resolved } of pushes) {
    const evaluations = evaluateResolvedGates(records, resolved, now);
    const permission = judgePermission(records, evaluations, { operation, step });
    if (permission.allowed && permission.grant.decision === grant.decision) continue;

    const clauses = permission.allowed
      ? explainGates(state, evaluations, [grant.gate])
      : explainRefusal(state, evaluations, operation, permission.reasons);
    const detail =
      `it would push ${name} (${id.slice(0, 12)}), which is not what was approved. For that commit, ${joinClauses(clauses)}. ` +
      "Commit the approved files, then resume";

    return { kind: "push_unapproved", step: step.id, detail };
  }

  return undefined;
}
