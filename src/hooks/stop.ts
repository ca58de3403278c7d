// A coding agent's stop hook: sends the agent back to work while checks are failing or stale.

import { formatList } from "../core/words.ts";
import type { LoadedRun } from "../engine/journal-writer.ts";
import { asObjection } from "../journal/decisions.ts";
import { evaluateRunGates } from "../project/runs/evaluate-gates.ts";
import { formatNextSteps } from "../project/runs/next-steps.ts";
import { hasWriter } from "../project/runs/writer.ts";
import type { Workspace } from "../project/workspace.ts";
import { wasSkipped } from "../rules/conditions.ts";
import type { GateEvaluation } from "../rules/gate-evaluations.ts";
import { findRunRefusal } from "../rules/permission.ts";
import { isRepeatable } from "../rules/refresh.ts";
import type { Store } from "../store/store.ts";
import { loadActiveRuns } from "./active-guards.ts";
import type { AgentHost, HookEvent } from "./hosts/host.ts";
import type { HookRefusal } from "./refusal.ts";
import { findWorkspaceAt } from "./worktrees.ts";

/** The failing and stale checks of each workflow, unless the agent was already sent back in this turn. */
export async function listUnfinishedChecks(
  project: Workspace,
  host: AgentHost,
  event: HookEvent,
): Promise<readonly HookRefusal[]> {
  if (host.mustStop?.(event) ?? event.stop_hook_active) return [];

  const ws = findWorkspaceAt(project, typeof event.cwd === "string" ? event.cwd : ".");
  const store = await ws.store();
  if (!store) return [];

  const newest = new Map((await loadActiveRuns(ws)).toReversed().map((run) => [run.state.plan.name, run]));
  const found = await Promise.all([...newest.values()].map((run) => checkRun(ws, store, run)));

  return found.flat();
}

async function checkRun(ws: Workspace, store: Store, loaded: LoadedRun): Promise<HookRefusal[]> {
  const { state } = loaded;
  const { run, plan } = state;
  // Skip a run that is executing: it refreshes its own checks, and this agent may be one of its steps.
  if (findRunRefusal(loaded) || state.status === "uncertain" || (await hasWriter(store, run))) return [];

  const checks = plan.gates.filter(
    (step) => step.gate.enforcement === "blocking" && isRepeatable(state, step),
  );
  const evaluations = await evaluateRunGates(ws, loaded, checks);
  const due = checks
    .flatMap(({ id }) => evaluations.get(id) ?? [])
    .filter(({ step, ownState, decision }) =>
      ownState === "pending"
        ? wasSkipped(state, step)
        : (ownState === "stale" || ownState === "rejected") && !asObjection(decision),
    );
  if (due.length === 0) return [];

  const logs = due
    .filter(({ ownState }) => ownState === "rejected")
    .map(({ step }) => ({ command: "log", step: step.id }) as const);
  const reason = `In ${plan.name}, ${formatList(due.map(describeCheck), 20)}.`;

  // Resuming could also start effects that have not run yet, so the message warns of that.
  const effects = [...plan.byId.values()].some(({ requires }) => requires !== undefined);
  const caution = effects && state.status !== "succeeded" ? " Resuming also runs the steps that remain." : "";

  return [
    { reason: reason + caution, next: await formatNextSteps(store, run, [...logs, { command: "resume" }]) },
  ];
}

function describeCheck({ step, ownState, changed }: GateEvaluation): string {
  if (ownState === "pending") return `the check ${step.id} was skipped, and is needed now`;
  if (ownState !== "stale") return `the check ${step.id} is failing`;

  return `the check ${step.id} is stale${changed.length > 0 ? ` (changed: ${formatList(changed)})` : ""}`;
}
