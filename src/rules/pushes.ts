// `git push` sends commits, not the working tree, so each must hold what was approved. It may also
// rewrite or delete what the remote has.
import { parseActorKind } from "../core/actor.ts";
import type { EffectRefusal, Envelope, Grant } from "../journal/events.ts";
import type { ProjectState } from "../journal/project.ts";
import {
  computeRewriteId,
  describeRewrite,
  getRewriteState,
  type Rewrite,
  type RewriteDecided,
} from "../journal/rewrites.ts";
import type { Step } from "../workflow/plan.ts";
import { explainGates, joinClauses } from "./explain.ts";
import { explainRefusal } from "./explain-refusal.ts";
import { evaluateResolvedGates, type ResolvedGates } from "./gate-evaluations.ts";
import { judgePermission } from "./permission.ts";
import type { Records } from "./records.ts";

/** The gates' subjects in each commit that a step pushes, or why those commits cannot be determined. */
export type PushedGates =
  | {
      readonly commits: readonly {
        readonly name: string;
        readonly id: string;
        readonly resolved: ResolvedGates;
      }[];
      readonly rewrites: readonly Rewrite[];
    }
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

  for (const { name, id, resolved } of pushes.commits) {
    const evaluations = evaluateResolvedGates(records, resolved, now);
    const permission = judgePermission(records, evaluations, { operation, step });
    if (permission.allowed && permission.grant.decision === grant.decision) continue;

    const clauses = permission.allowed
      ? explainGates(state, evaluations, [grant.gate])
      : explainRefusal(state, evaluations, operation, permission.reasons);
    const detail =
      `it would push ${name} (${id.slice(0, 12)}), which is not what was approved. For that commit, ${joinClauses(clauses)}. ` +
      "Commit the approved files to it, or check it out and review it. Then resume";

    return { kind: "push_unapproved", step: step.id, detail };
  }

  for (const rewrite of pushes.rewrites) {
    const refusal = findRewriteRefusal(records.project, rewrite, now);
    if (refusal)
      return { kind: "push_unapproved", step: step.id, detail: explainRewriteRefusal(refusal), rewrite };
  }

  return undefined;
}

export interface RewriteRefusal {
  readonly rewrite: Rewrite;
  /** Set if a person said no. */
  readonly rejection?: RewriteDecided & Envelope;
}

/** No gate grants a rewrite or a deletion. It needs a person's approval of exactly that change. */
export function findRewriteRefusal(
  { rewrites }: ProjectState,
  rewrite: Rewrite,
  now: number,
): RewriteRefusal | undefined {
  const last = rewrites.get(computeRewriteId(rewrite));
  if (last?.type !== "rewrite_decided") return { rewrite };
  if (last.decision === "rejected") return { rewrite, rejection: last };

  return getRewriteState(last, now) === "approved" && parseActorKind(last.actor) === "human"
    ? undefined
    : { rewrite };
}

export function explainRewriteRefusal({ rewrite, rejection }: RewriteRefusal): string {
  const why = rejection
    ? `${rejection.actor} rejected${rejection.comment ? ` (${rejection.comment})` : ""}`
    : "needs a person's approval";

  return `the push would ${describeRewrite(rewrite)}, which ${why}`;
}
