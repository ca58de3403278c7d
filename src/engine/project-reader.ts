// Reads the project's journal into its state, with a cache for shared stores.
import { advanceProject, cloneProjectState, foldProject, type ProjectState } from "../journal/project.ts";
import { type JournalRow, projectJournal } from "../journal/row.ts";
import type { Shared, Store } from "../store/store.ts";

/** For each shared store, the newest state that this process has verified. Callers only get copies. */
const verified = new WeakMap<Shared, ProjectState>();

/** The project's current state. The caller may modify it. */
export async function readProject(store: Store): Promise<ProjectState> {
  const project = await readJournal(store);
  // A plan is authorized only when a run starts, so a project with plans and no recorded runs is in format 1.
  if (project.plans.size === 0 || project.history.runs.size > 0) return project;

  const { anchorOldRuns } = await import("./anchor-old-runs.ts");

  return (await anchorOldRuns(store.unwrapped ?? store, project)) ? project : readProject(store);
}

/** On a shared store, only the events that are new since the last read are fetched and verified. */
async function readJournal(store: Store): Promise<ProjectState> {
  const { shared } = store;
  if (!shared) return foldProject(await store.read(projectJournal));

  const known = verified.get(shared);
  const state = (known && (await catchUp(store, known))) ?? foldProject(await store.read(projectJournal));
  verified.set(shared, state);

  return cloneProjectState(state);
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
