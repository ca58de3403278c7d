// Migrates a store from format 1, whose project journal held no record of the runs.
import { ProvisoError } from "../core/error.ts";
import { type EventStamp, linkEvent, walkChain } from "../journal/chain.ts";
import type { RunEvent } from "../journal/events.ts";
import { applyToRun, createRunState } from "../journal/fold.ts";
import type { HistoryFact } from "../journal/history.ts";
import { findHistoryFact } from "../journal/history-facts.ts";
import { applyToProject, type ProjectState } from "../journal/project.ts";
import { type JournalRow, projectJournal } from "../journal/row.ts";
import type { RunState } from "../journal/state.ts";
import type { Store } from "../store/store.ts";

interface DatedFact extends EventStamp {
  readonly fact: HistoryFact;
  /** Milliseconds. It never decreases within a run, even if the system clock was set back. */
  readonly time: number;
}

/**
 * Adds the history of the stored runs to `project` and to its journal, in one commit. Returns false if
 * another process appended first. If the store cannot be written, only `project` is updated.
 */
export async function anchorOldRuns(store: Store, project: ProjectState): Promise<boolean> {
  const facts: DatedFact[] = [];
  for (const { run } of (await store.runs()).toReversed()) {
    for (const fact of await readFacts(store, run)) facts.push(fact);
  }
  if (facts.length === 0) return true;

  const after = project.head?.count ?? 0;
  const rows: JournalRow[] = [];

  // Format 1 did not order events across runs, so they are sorted by time.
  for (const { fact, at, actor } of facts.sort((a, b) => a.time - b.time)) {
    const { event, row } = linkEvent(projectJournal, project.head, fact, { at, actor });
    applyToProject(project, event);
    project.head = { count: row.seq, hash: row.hash };
    rows.push(row);
  }

  try {
    return await store.commit({ appends: [{ journal: projectJournal, after, rows }] });
  } catch (error) {
    if (error instanceof ProvisoError && unwritable.includes(error.code)) return true;
    throw error;
  }
}

const unwritable: readonly string[] = ["STORE_READ_ONLY", "STORE_MOVED", "STORE_FULL"];

/** The history facts of one run. For a broken journal, only those before the break. */
async function readFacts(store: Store, run: string): Promise<readonly DatedFact[]> {
  const stored = await store.read(run);
  const facts: DatedFact[] = [];
  let state: RunState | undefined;
  let time = 0;

  walkChain(run, stored, (envelope) => {
    const event = envelope as RunEvent;
    if (state) applyToRun(state, event);
    else state = createRunState(event);

    time = Math.max(time, Date.parse(event.at) || 0);
    const fact = findHistoryFact(state, event, stored.rows[event.seq - 1]?.hash ?? "");
    if (fact) facts.push({ fact, time, at: event.at, actor: event.actor });
  });

  return facts;
}
