// Decides who may start a plan.
import { type Actor, kindOfActor } from "../core/actor.ts";
import { ProvisoError } from "../core/error.ts";
import { authorizationOf, type ProjectFact, type ProjectState } from "../journal/project.ts";
import type { Plan } from "../workflow/plan.ts";

/**
 * The fact that authorizes the plan, if it needs one. A person may start any plan, and anyone may start a
 * project's first. Otherwise this throws, unless the plan is authorized and has not been replaced.
 */
export function authorizeStart(project: ProjectState, plan: Plan, actor: Actor): ProjectFact | undefined {
  const isAuthorized = authorizationOf(project, plan.digest) !== undefined;

  if (kindOfActor(actor) === "human" || project.plans.size === 0) {
    return isAuthorized ? undefined : { type: "plan_authorized", plan: plan.digest, workflow: plan.name };
  }
  if (isAuthorized && !project.history.replaced.has(plan.digest)) return undefined;

  const [code, cause] = isAuthorized
    ? ([
        "PLAN_NOT_AUTHORIZED",
        "a person has replaced it with a newer one, and only a person goes back",
      ] as const)
    : project.plans.has(plan.digest)
      ? (["PLAN_REVOKED", "it was revoked"] as const)
      : (["PLAN_NOT_AUTHORIZED", "no person has started it yet"] as const);

  throw new ProvisoError(
    code,
    `${actor} may not start this plan of ${plan.name}: ${cause}. ` +
      "Ask a person to read the workflow and start it once with `proviso run`.",
  );
}
