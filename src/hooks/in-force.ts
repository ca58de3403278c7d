import { existsSync } from "node:fs";
import { basename } from "node:path";
import { kindOfActor } from "../core/actor.ts";
import { groupedBy } from "../core/grouped.ts";
import { type Loaded, load } from "../engine/ledger.ts";
import { locateWorkflow } from "../project/locate.ts";
import { nearby, otherHolderOf } from "../project/runs/holder.ts";
import { currentStore, type Workspace } from "../project/workspace.ts";
import type { RunEntry, Store } from "../store/store.ts";
import type { GuardDocument } from "../workflow/schema.ts";

export interface Guard extends GuardDocument {
  /** The workflow file that it was read from, if no run has pinned it yet. */
  readonly unpinned?: string;
}

/**
 * For each workflow, its newest run, and the other plans back to the last one that a person started.
 * So an agent drops no guard by starting another workflow, or an older plan of this one.
 * Another runner's runs are about another folder, and neither add a guard here nor drop one.
 */
export async function runsInForce(ws: Workspace): Promise<Loaded[]> {
  const store = await currentStore(ws);
  if (!store) return [];

  const workflows = groupedBy(await nearby(ws, store).runs(), (entry) => entry.workflow);

  const runs = (
    await Promise.all([...workflows.values()].map((entries) => sincePerson(ws, store, entries)))
  ).flat();
  const isReplaced = ({ state, project }: Loaded): boolean => project.history.replaced.has(state.plan.digest);
  const files = new Set(runs.flatMap((run) => (isReplaced(run) ? [] : (run.state.started.file?.path ?? []))));

  // A person who renames a workflow and starts it leaves no guard of the old name behind.
  return runs.filter((run) => !(isReplaced(run) && files.has(run.state.started.file?.path ?? "")));
}

/** The guards of those runs, and of the workflow file until it has had a run. */
export async function guardsInForce(ws: Workspace, runs: readonly Loaded[]): Promise<readonly Guard[]> {
  const pinned = runs.flatMap(({ state }) => state.plan.guards);
  const { file } = locateWorkflow(ws.dir);
  const name = basename(file);
  if (runs.some(({ state }) => state.started.file?.path === name) || !existsSync(file)) return pinned;

  const document = await (await import("../project/workflow/load.ts")).readDocument(file);
  if (runs.some(({ state }) => state.plan.name === document.name && isByPerson(state))) return pinned;

  return [...pinned, ...(document.guards ?? []).map((guard) => ({ ...guard, unpinned: name }))];
}

async function sincePerson(ws: Workspace, store: Store, entries: readonly RunEntry[]): Promise<Loaded[]> {
  const unseen = new Set(entries.map(({ plan }) => plan));
  const found: Loaded[] = [];

  for (const { run, plan } of entries) {
    const loaded = await load(store, run);
    if (otherHolderOf(ws, loaded)) continue;

    if (unseen.delete(plan)) found.push(loaded);
    if (unseen.size === 0 || isByPerson(loaded.state)) break;
  }

  return found;
}

function isByPerson({ started }: Loaded["state"]): boolean {
  return kindOfActor(started.actor) === "human";
}
