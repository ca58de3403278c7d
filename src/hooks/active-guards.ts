// Finds the runs and guards that the hooks enforce in this folder.

import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseActorKind } from "../core/actor.ts";
import { computeDigest, type Digest } from "../core/digest.ts";
import { groupBy } from "../core/group-by.ts";
import { type LoadedRun, loadRun } from "../engine/journal-writer.ts";
import { readProject, startFromCheckpoint } from "../engine/project-reader.ts";
import type { RecordedRun } from "../journal/history.ts";
import { findPlanState, listPlansInForce } from "../journal/plans-in-force.ts";
import { locateWorkflow } from "../project/locate.ts";
import { findOtherRunner, scopeToRunner } from "../project/runs/runner.ts";
import { getCurrentStore, type Workspace } from "../project/workspace.ts";
import { findRunPlanState } from "../rules/records.ts";
import { findWorktreeId } from "../store/project-home.ts";
import type { Store } from "../store/store.ts";
import type { GuardDocument } from "../workflow/schema.ts";

export interface ActiveGuard extends GuardDocument {
  /** The name of the workflow file, if the guard comes from a file that has had no run yet. */
  readonly unpinned?: string;
}

/**
 * For each workflow, the newest run of each plan, going back to the last run that a person started. This
 * keeps an agent from dropping a guard by starting another workflow or an older plan. Runs of other worktrees
 * and runners are skipped, since they are about another folder.
 */
export async function loadActiveRuns(ws: Workspace): Promise<LoadedRun[]> {
  const store = await getCurrentStore(ws);
  if (!store) return [];

  await startFromCheckpoint(store, ws.home);
  const workflows = groupBy(await listOwnRuns(ws, store), ([, { name }]) => name);

  const runs = (
    await Promise.all([...workflows.values()].map((entries) => loadRunsSinceHumanStart(ws, store, entries)))
  ).flat();
  const isReplaced = (run: LoadedRun): boolean => findRunPlanState(run) === "replaced";
  const files = new Set(runs.flatMap((run) => (isReplaced(run) ? [] : (run.state.started.file?.path ?? []))));

  // If a person renamed the workflow in a file and started it, the guards under the old name no longer apply.
  return runs.filter((run) => !(isReplaced(run) && files.has(run.state.started.file?.path ?? "")));
}

/**
 * The guards of the given runs, those of the plans in force that have run only in other worktrees, and those of
 * the workflow file if it has had no run yet.
 */
export async function loadActiveGuards(
  ws: Workspace,
  runs: readonly LoadedRun[],
): Promise<readonly ActiveGuard[]> {
  const inherited = await loadInheritedRuns(ws, runs);
  const pinned = [...runs, ...inherited].flatMap(({ state }) => state.plan.guards);
  // A worktree's branch may lack the project's folder.
  if (!existsSync(ws.dir)) return pinned;

  const { file } = locateWorkflow(ws.dir);
  const name = basename(file);
  if (runs.some(({ state }) => state.started.file?.path === name) || !existsSync(file)) return pinned;

  const digest = computeDigest(readFileSync(file));
  if (inherited.some(({ state }) => state.started.file?.digest === digest)) return pinned;

  const document = await (await import("../project/workflow/load.ts")).readDocument(file);
  if (runs.some(({ state }) => state.plan.name === document.name && isStartedByHuman(state))) return pinned;

  return [...pinned, ...(document.guards ?? []).map((guard) => ({ ...guard, unpinned: name }))];
}

type HistoryEntry = readonly [run: string, recorded: RecordedRun];

/** This worktree's runs, newest first. They come from the project's history, since the index is slow to list. */
async function listOwnRuns(ws: Workspace, store: Store): Promise<HistoryEntry[]> {
  const worktree = findWorktreeId(ws.dir);
  const indexed = store.shared && new Set((await scopeToRunner(ws, store).runs()).map(({ run }) => run));
  const own: HistoryEntry[] = [];

  (await readProject(store)).history.runs.forEach((recorded, run) => {
    if (recorded.worktree === worktree && (indexed?.has(run) ?? true)) own.push([run, recorded]);
  });

  return own.reverse();
}

async function loadRunsSinceHumanStart(
  ws: Workspace,
  store: Store,
  entries: readonly HistoryEntry[],
): Promise<LoadedRun[]> {
  const found = new Map<Digest, LoadedRun>();

  for (const [run, { plan, isByPerson }] of entries) {
    if (found.has(plan) && !isByPerson) continue;

    const loaded = await loadRun(store, run);
    if (findOtherRunner(ws, loaded)) continue;

    if (!found.has(plan)) found.set(plan, loaded);
    if (isByPerson) break;
  }

  return [...found.values()];
}

/** Another worktree's newest run of each plan that is in force here and is not among `own`. */
async function loadInheritedRuns(ws: Workspace, own: readonly LoadedRun[]): Promise<LoadedRun[]> {
  const store = await ws.store();
  if (!store) return [];

  const { history } = own[0]?.project ?? (await readProject(store));
  const worktree = findWorktreeId(ws.dir);
  const plans = new Set(listPlansInForce(history, worktree).values());
  for (const { state } of own) plans.delete(state.plan.digest);
  if (plans.size === 0) return [];

  const newest = new Map<Digest, string>();
  history.runs.forEach((recorded, run) => {
    if (recorded.worktree !== worktree && plans.has(recorded.plan)) newest.set(recorded.plan, run);
  });
  const runs = await Promise.all([...newest.values()].map((run) => loadRun(store, run)));

  return runs.filter(({ state }) => findPlanState(history, state.plan, worktree) === "in_force");
}

function isStartedByHuman({ started }: LoadedRun["state"]): boolean {
  return parseActorKind(started.actor) === "human";
}
