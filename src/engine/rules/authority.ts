import { type Actor, kindOfActor } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";
import { authorizationOf, type ProjectFact, type ProjectState } from "../../journal/project.ts";
import type { RunState } from "../../journal/state.ts";
import type { Plan } from "../../workflow/plan.ts";

/** What starting a plan adds to the project's journal. A person authorizes it, as does whoever is first. */
export function authorizeStart(project: ProjectState, plan: Plan, actor: Actor): ProjectFact | undefined {
  if (authorizationOf(project, plan.digest) !== undefined) return undefined;
  if (kindOfActor(actor) === "human" || project.plans.size === 0) {
    return { type: "plan_authorized", plan: plan.digest, workflow: plan.name };
  }

  const revoked = project.plans.has(plan.digest);

  throw new ProvisoError(
    revoked ? "PLAN_REVOKED" : "PLAN_NOT_AUTHORIZED",
    `${actor} may not start this plan of ${plan.name}: ${revoked ? "it was revoked" : "no person has started it yet"}. ` +
      "Ask a person to read the workflow and start it once with `proviso run`.",
  );
}

/** Why a run authorizes nothing, whatever its gates say. */
export function bar(state: RunState, project: ProjectState): string | undefined {
  if (state.status === "cancelled") return `run ${state.run} was cancelled, so it authorizes nothing`;

  return authorizationOf(project, state.plan.digest) === undefined
    ? `the plan of run ${state.run} was revoked, so it authorizes nothing`
    : undefined;
}
