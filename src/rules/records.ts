import { findWorkflowHistory, getWorkflowKey, type WorkflowHistory } from "../journal/history.ts";
import type { ProjectState } from "../journal/project.ts";
import type { RunState } from "../journal/state.ts";

/** The state of a run and of its project, as folded from their journals. */
export interface Records {
  readonly state: RunState;
  readonly project: ProjectState;
}

/** What all runs of this run's workflow have decided and done. */
export function getWorkflowHistory({ state, project }: Records): WorkflowHistory {
  return findWorkflowHistory(project.history, getWorkflowKey(state.started));
}
