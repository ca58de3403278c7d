// Collects the trials of many runs, grouped by kind of task, step and agent.

import { groupBy } from "../core/group-by.ts";
import { getOwn } from "../core/json.ts";
import type { RunEvent } from "../journal/events.ts";
import type { RunState } from "../journal/state.ts";
import { getTaskKey } from "../journal/strategy.ts";
import type { Plan } from "../workflow/plan.ts";
import { collectTrials, type Trial } from "./trials.ts";

/** Every agent's trials on one step of one kind of task. */
export interface TaskHistory {
  readonly kind: string;
  readonly step: string;
  /** In the order of the newest plan's `from`, then those that only older plans name. */
  readonly agents: Map<string, { readonly identity: string; readonly trials: Trial[] }>;
}

/**
 * Adds a run's trials. Pass runs newest first: trials are skipped if the agent's name then meant a different
 * model or program.
 */
export function addRun(
  history: Map<string, TaskHistory>,
  state: RunState,
  events: readonly RunEvent[],
): void {
  const byStep = groupBy(collectTrials(state, events), (trial) => trial.step);

  for (const { id: step, action } of state.plan.byId.values()) {
    if (action?.kind !== "agent") continue;

    const key = getTaskKey(action.taskKind, step);
    const task: TaskHistory = history.get(key) ?? { kind: action.taskKind, step, agents: new Map() };
    history.set(key, task);

    for (const agent of new Set(action.from)) {
      const identity = computeAgentIdentity(state.plan, agent);
      const known = task.agents.get(agent) ?? { identity, trials: [] };
      task.agents.set(agent, known);
      if (known.identity !== identity) continue;

      for (const trial of byStep.get(step) ?? []) if (trial.agent === agent) known.trials.push(trial);
    }
  }
}

function computeAgentIdentity(plan: Plan, name: string): string {
  const agent = getOwn(plan.agents, name);

  return JSON.stringify([agent?.use, agent?.model, agent?.command, agent?.args, agent?.base_url]);
}
