import { advanceProject, foldProject, forkOfProject, type ProjectState } from "../journal/project.ts";
import { projectJournal, type Row } from "../journal/row.ts";
import type { Shared, Store } from "../store/store.ts";

/** For each shared store, the newest state whose chain this process has verified. Nobody else gets hold of it. */
const verified = new WeakMap<Shared, ProjectState>();

/** The project's state, which is the caller's to change. */
export async function readProject(store: Store): Promise<ProjectState> {
  const project = await readJournal(store);
  // A plan is authorized only as a run starts, so one with no anchored run was stored in format 1.
  if (project.plans.size === 0 || project.history.runs.size > 0) return project;

  const { anchorOldRuns } = await import("./anchor-old-runs.ts");

  return (await anchorOldRuns(store.unwrapped ?? store, project)) ? project : readProject(store);
}

/** Where many machines share the journal, each event is fetched and verified once, and not at every commit. */
async function readJournal(store: Store): Promise<ProjectState> {
  const { shared } = store;
  if (!shared) return foldProject(await store.read(projectJournal));

  const known = verified.get(shared);
  const state = (known && (await caughtUp(store, known))) ?? foldProject(await store.read(projectJournal));
  verified.set(shared, state);

  return forkOfProject(state);
}

/** `undefined` if the journal no longer goes on from what is known, as after a restore. */
async function caughtUp(store: Store, known: ProjectState): Promise<ProjectState | undefined> {
  const head = await store.head(projectJournal);
  const from = known.head?.count ?? 0;
  const lacking = (head?.count ?? 0) - from;
  if (lacking <= 0) return lacking === 0 && head?.hash === known.head?.hash ? known : undefined;

  const rows: Row[] = [];
  while (rows.length < lacking) {
    const page = await store.readAfter(projectJournal, from + rows.length);
    if (page.length === 0) return undefined;
    rows.push(...page);
  }

  return advanceProject(known, { head, rows: rows.slice(0, lacking) });
}
