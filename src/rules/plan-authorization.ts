// Decides who may start a plan.
import { type Actor, parseActorKind } from "../core/actor.ts";
import { ProvisoError } from "../core/error.ts";
import { findPlanState, type PlanStart } from "../journal/plans-in-force.ts";
import { findPlanAuthorization, type ProjectFact, type ProjectState } from "../journal/project.ts";
import type { Plan } from "../workflow/plan.ts";

const causes = {
  unknown: "no person has started it yet",
  revoked: "it was revoked",
  replaced: "a person has replaced it with a newer one, and only a person goes back",
  elsewhere: "it is in force only in another worktree",
};

/**
 * The fact that authorizes the plan, if it needs one. A person may start any plan. Anyone may start a project's
 * first, except an agent in a linked worktree. Otherwise this throws, unless the plan is in force in that worktree.
 */
export function authorizeStart(
  project: ProjectState,
  plan: Plan,
  actor: Actor,
  { worktree, default_branch }: Pick<PlanStart, "worktree" | "default_branch"> = {},
): ProjectFact | undefined {
  const kind = parseActorKind(actor);
  const isAuthorized = findPlanAuthorization(project, plan.digest) !== undefined;
  const mayStartFirst = kind !== "agent" || worktree === undefined || default_branch;

  if (kind === "human" || (project.plans.size === 0 && mayStartFirst)) {
    return isAuthorized ? undefined : { type: "plan_authorized", plan: plan.digest, workflow: plan.name };
  }

  const unauthorized = project.plans.has(plan.digest) ? "revoked" : "unknown";
  const state = isAuthorized ? findPlanState(project.history, plan, worktree) : unauthorized;
  if (state === "in_force") return undefined;

  throw new ProvisoError(
    state === "revoked" ? "PLAN_REVOKED" : "PLAN_NOT_AUTHORIZED",
    `${actor} may not start this plan of ${plan.name}: ${causes[state]}. ` +
      (worktree && state === "replaced" ? "If the branch is behind, bring it up to date. " : "") +
      `Ask a person to read the workflow and start it once${worktree ? " in this worktree" : ""} with \`proviso run\`.`,
  );
}
