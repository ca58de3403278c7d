// Evaluates a proof's gates without the project's store or its context providers.

import type { Subjects } from "../core/digest.ts";
import { getOwn } from "../core/json.ts";
import { SubjectSet } from "../gates/subject-set.ts";
import { applyToProject, createProjectState, type ProjectState } from "../journal/project.ts";
import type { RunState } from "../journal/state.ts";
import type { FileSnapshot } from "../subjects/files.ts";
import { SubjectResolver } from "../subjects/resolver.ts";
import type { GateStep, Plan } from "../workflow/plan.ts";

/** Whether the subject's current value can be learned only from a provider or from the project's store. */
export function isUnavailableOffline(plan: Plan, key: string): boolean {
  if (key.startsWith("context:")) return true;

  return key.startsWith("budget:") && plan.budgets.get(key.slice("budget:".length))?.scope !== "run";
}

/**
 * The project state to check a proof against. A proof holds one run and no project journal, so its plan is
 * taken as authorized. The person checking it says which plan they trust.
 */
export function buildOfflineProject({ started }: RunState): ProjectState {
  const project = createProjectState();
  applyToProject(project, { ...started, type: "plan_authorized" });

  return project;
}

/**
 * Resolves a gate's subjects. Those that cannot be checked offline keep their `recorded` digests, and the
 * caller must report them.
 */
export type OfflineResolver = (gate: GateStep, recorded: Subjects) => Promise<SubjectSet>;

export function createOfflineResolver(state: RunState, snapshot: FileSnapshot): OfflineResolver {
  const resolver = new SubjectResolver(state, snapshot, createProjectState(), async (frames) =>
    frames.map(() => ({ valid: true })),
  );

  return async (gate, recorded) => {
    const subjects = await resolver.gate(gate);
    const found = new Map(subjects.found);

    for (const [key, { implied }] of found) {
      const digest = isUnavailableOffline(state.plan, key) ? getOwn(recorded, key) : undefined;
      if (digest !== undefined) found.set(key, { digest, implied });
    }

    return new SubjectSet(found, subjects.missing);
  };
}
