import { findPlanAuthorization } from "../../journal/project.ts";
import { getStatus } from "../queries/status.ts";
import { appendToProject } from "../runs/project-journal.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import type { RunView } from "../views.ts";
import type { Workspace } from "../workspace.ts";

/** Revokes a run's plan. No run of that plan authorizes anything until a person starts it again. */
export async function revokePlan(ws: Workspace, choice: RunChoice = {}): Promise<RunView> {
  const { store, state } = await selectRun(ws, choice);
  const plan = state.plan.digest;

  await appendToProject(store, ws.actor, (project) =>
    findPlanAuthorization(project, plan) === undefined ? undefined : { type: "plan_revoked", plan },
  );

  return getStatus(ws, { run: state.run });
}
