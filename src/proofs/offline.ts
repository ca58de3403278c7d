import type { Subjects } from "../core/digest.ts";
import { own } from "../core/json.ts";
import { Bound } from "../gates/subject-set.ts";
import { applyToProject, emptyProject, type ProjectState } from "../journal/project.ts";
import type { RunState } from "../journal/state.ts";
import type { Look } from "../subjects/files.ts";
import { Survey } from "../subjects/survey.ts";
import type { GateStep, Plan } from "../workflow/plan.ts";

/** Whether only a provider, or the project's store, can say what this subject is now. */
export function isOutOfSight(plan: Plan, key: string): boolean {
  if (key.startsWith("context:")) return true;

  return key.startsWith("budget:") && plan.budgets.get(key.slice("budget:".length))?.scope !== "run";
}

/** A proof holds one run and nothing of its project. Whoever checks it says which plan they trust. */
export function offlineProject({ started }: RunState): ProjectState {
  const project = emptyProject();
  applyToProject(project, { ...started, type: "plan_authorized" });

  return project;
}

/** What a gate binds. Subjects that are out of sight are carried over from `recorded`, and must be reported. */
export type OfflineSurvey = (gate: GateStep, recorded: Subjects) => Promise<Bound>;

export function offlineSurvey(state: RunState, look: Look): OfflineSurvey {
  const survey = new Survey(state, look, emptyProject(), async (frames) =>
    frames.map(() => ({ valid: true })),
  );

  return async (gate, recorded) => {
    const bound = await survey.gate(gate);
    const found = new Map(bound.found);

    for (const [key, { implied }] of found) {
      const digest = isOutOfSight(state.plan, key) ? own(recorded, key) : undefined;
      if (digest !== undefined) found.set(key, { digest, implied });
    }

    return new Bound(found, bound.missing);
  };
}
