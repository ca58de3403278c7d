import { findWorkflowHistory, keyOfWorkflow, type WorkflowHistory } from "../journal/history.ts";
import type { ProjectState } from "../journal/project.ts";
import type { RunState } from "../journal/state.ts";

/** A run and its project, as their journals have them. The rules need both. */
export interface Records {
  readonly state: RunState;
  readonly project: ProjectState;
}

/** What all runs of this run's workflow have decided and done. */
export function historyOfWorkflow({ state, project }: Records): WorkflowHistory {
  return findWorkflowHistory(project.history, keyOfWorkflow(state.started));
}
