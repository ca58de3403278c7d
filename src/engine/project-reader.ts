// Reads the project's journal into its state, with a cache for shared stores and for hooks.

import { advanceProject, cloneProjectState, foldProject, type ProjectState } from "../journal/project.ts";
import { type JournalRow, projectJournal } from "../journal/row.ts";
import type { Store } from "../store/store.ts";
import { readCheckpoint, writeCheckpoint } from "./project-checkpoint.ts";

/**
 * The newest state that this process has verified. It is kept by the store's locks, which
 * all wrappers of a store have in common.
 */
const verified = new WeakMap<Store["locks"], ProjectState>();

/** A checkpoint is saved again once this many events have followed it. */
const checkpointInterval = 50;

/**
 * Makes this process read the project's journal from the checkpoint in `home` on, so that a hook does not slow down
 * as runs accumulate. Any other command verifies the journal from its start.
 */
export async function startFromCheckpoint(store: Store, home: string): Promise<void> {
  if (verified.has(store.locks)) return;

  const saved = readCheckpoint(home);
  const caughtUp = saved && (await catchUp(store, saved));
  const state = caughtUp ?? foldProject(await store.read(projectJournal));
  verified.set(store.locks, state);

  const unsaved = (state.head?.count ?? 0) - ((caughtUp && saved?.head?.count) ?? 0);
  if (unsaved >= checkpointInterval) writeCheckpoint(home, state);
}

/** The project's current state. The caller may modify it, except in a hook. */
export async function readProject(store: Store): Promise<ProjectState> {
  const project = await readJournal(store);
  // A plan is authorized only when a run starts, so a project with plans and no recorded runs is in format 1.
  if (project.plans.size === 0 || project.history.runs.size > 0) return project;

  const { anchorOldRuns } = await import("./anchor-old-runs.ts");

  return (await anchorOldRuns(store.unwrapped ?? store, project)) ? project : readProject(store);
}

/** On a shared store and in a hook, only the events that are new since the last read are fetched and verified. */
async function readJournal(store: Store): Promise<ProjectState> {
  const known = verified.get(store.locks);
  if (!known && !store.shared) return foldProject(await store.read(projectJournal));

  const state = (known && (await catchUp(store, known))) ?? foldProject(await store.read(projectJournal));
  verified.set(store.locks, state);

  // A hook only reads the state, and each copy would cost it time.
  return store.shared ? cloneProjectState(state) : state;
}

/**
 * Applies the new events to `known`. `undefined` if the journal does not continue from it, as after a
 * restore.
 */
async function catchUp(store: Store, known: ProjectState): Promise<ProjectState | undefined> {
  const head = await store.head(projectJournal);
  const from = known.head?.count ?? 0;
  const lacking = (head?.count ?? 0) - from;
  if (lacking <= 0) return lacking === 0 && head?.hash === known.head?.hash ? known : undefined;

  const rows: JournalRow[] = [];
  while (rows.length < lacking) {
    const page = await store.readAfter(projectJournal, from + rows.length);
    if (page.length === 0) return undefined;
    rows.push(...page);
  }

  return advanceProject(known, { head, rows: rows.slice(0, lacking) });
}
