// Finds the runs and guards that the hooks enforce in this folder.

import { existsSync } from "node:fs";
import { basename } from "node:path";
import { kindOfActor } from "../core/actor.ts";
import { groupBy } from "../core/grouped.ts";
import { type LoadedRun, load } from "../engine/ledger.ts";
import { locateWorkflow } from "../project/locate.ts";
import { findOtherRunner, scopeToRunner } from "../project/runs/runner.ts";
import { getCurrentStore, type Workspace } from "../project/workspace.ts";
import type { RunEntry, Store } from "../store/store.ts";
import type { GuardDocument } from "../workflow/schema.ts";

export interface ActiveGuard extends GuardDocument {
  /** The name of the workflow file, if the guard comes from a file that has had no run yet. */
  readonly unpinned?: string;
}

/**
 * For each workflow, the newest run of each plan, going back to the last run that a person started. This
 * keeps an agent from dropping a guard by starting another workflow or an older plan. Runs of other runners
 * are skipped, since they are about another folder.
 */
export async function loadActiveRuns(ws: Workspace): Promise<LoadedRun[]> {
  const store = await getCurrentStore(ws);
  if (!store) return [];

  const workflows = groupBy(await scopeToRunner(ws, store).runs(), (entry) => entry.workflow);

  const runs = (
    await Promise.all([...workflows.values()].map((entries) => loadRunsSinceHumanStart(ws, store, entries)))
  ).flat();
  const isReplaced = ({ state, project }: LoadedRun): boolean =>
    project.history.replaced.has(state.plan.digest);
  const files = new Set(runs.flatMap((run) => (isReplaced(run) ? [] : (run.state.started.file?.path ?? []))));

  // If a person renamed the workflow in a file and started it, the guards under the old name no longer apply.
  return runs.filter((run) => !(isReplaced(run) && files.has(run.state.started.file?.path ?? "")));
}

/** The guards of the given runs, plus those of the workflow file if it has had no run yet. */
export async function loadActiveGuards(
  ws: Workspace,
  runs: readonly LoadedRun[],
): Promise<readonly ActiveGuard[]> {
  const pinned = runs.flatMap(({ state }) => state.plan.guards);
  const { file } = locateWorkflow(ws.dir);
  const name = basename(file);
  if (runs.some(({ state }) => state.started.file?.path === name) || !existsSync(file)) return pinned;

  const document = await (await import("../project/workflow/load.ts")).readDocument(file);
  if (runs.some(({ state }) => state.plan.name === document.name && isStartedByHuman(state))) return pinned;

  return [...pinned, ...(document.guards ?? []).map((guard) => ({ ...guard, unpinned: name }))];
}

async function loadRunsSinceHumanStart(
  ws: Workspace,
  store: Store,
  entries: readonly RunEntry[],
): Promise<LoadedRun[]> {
  const unseen = new Set(entries.map(({ plan }) => plan));
  const found: LoadedRun[] = [];

  for (const { run, plan } of entries) {
    const loaded = await load(store, run);
    if (findOtherRunner(ws, loaded)) continue;

    if (unseen.delete(plan)) found.push(loaded);
    if (unseen.size === 0 || isStartedByHuman(loaded.state)) break;
  }

  return found;
}

function isStartedByHuman({ started }: LoadedRun["state"]): boolean {
  return kindOfActor(started.actor) === "human";
}
