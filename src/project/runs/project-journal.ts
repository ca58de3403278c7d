import type { Actor } from "../../core/actor.ts";
import { readProject } from "../../engine/project-reader.ts";
import { linkEvent } from "../../journal/chain.ts";
import type { ProjectFact, ProjectState } from "../../journal/project.ts";
import { type JournalRow, projectJournal } from "../../journal/row.ts";
import type { Append, Store } from "../../store/store.ts";

/**
 * Appends the facts that `decide` returns to the project's journal, in one commit with `alongside`. It calls
 * `decide` again if another process appended first.
 */
export async function appendToProject(
  store: Store,
  actor: Actor,
  decide: (project: ProjectState) => ProjectFact | readonly ProjectFact[] | undefined,
  alongside: readonly Append[] = [],
): Promise<void> {
  for (;;) {
    const project = await readProject(store);
    const stamp = { at: new Date().toISOString(), actor };
    const rows: JournalRow[] = [];

    for (const fact of [decide(project) ?? []].flat()) {
      const last = rows.at(-1);
      rows.push(
        linkEvent(projectJournal, last ? { count: last.seq, hash: last.hash } : project.head, fact, stamp)
          .row,
      );
    }

    const own = { journal: projectJournal, after: project.head?.count ?? 0, rows };

    if (await store.commit({ appends: [own, ...alongside] })) return;
  }
}
