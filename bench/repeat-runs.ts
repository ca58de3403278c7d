// Fills a store with copies of its runs, since driving thousands would take minutes. The copies pass `audit`.
import { randomBytes } from "node:crypto";
import { toIndexEntry } from "../src/engine/journal-writer.ts";
import { linkEvent } from "../src/journal/chain.ts";
import type { RunEvent } from "../src/journal/events.ts";
import { applyToRun, createRunState } from "../src/journal/fold.ts";
import { findHistoryFact } from "../src/journal/history-facts.ts";
import { type Head, type JournalRow, projectJournal } from "../src/journal/row.ts";
import type { RunState } from "../src/journal/state.ts";
import { openStore } from "../src/store/open.ts";
import type { Append, Store } from "../src/store/store.ts";

export async function repeatRuns(home: string, count: number): Promise<void> {
  const store = (await openStore(home, {}, { create: false })) as Store;
  const originals = await Promise.all((await store.runs()).map(({ run }) => store.read(run)));
  const head = await store.head(projectJournal);
  const shared: JournalRow[] = [];

  function copyRun(original: readonly JournalRow[]): Append {
    const run = randomBytes(6).toString("hex");
    const rows: JournalRow[] = [];
    let state: RunState | undefined;

    for (const { body } of original) {
      const { journal, seq, prev, at, actor, ...fact } = JSON.parse(body);
      const { event, row } = linkEvent<RunEvent>(run, findHead(rows), fact, { at, actor });
      if (state) applyToRun(state, event);
      else state = createRunState(event);
      rows.push(row);

      const anchor = findHistoryFact(state, event, row.hash);
      if (anchor) shared.push(linkEvent(projectJournal, findHead(shared) ?? head, anchor, { at, actor }).row);
    }

    return { journal: run, after: 0, rows, entry: state && toIndexEntry(state) };
  }

  const runs = Array.from({ length: count }, (_, n) => copyRun(originals[n % originals.length]?.rows ?? []));
  await store.commit({
    appends: [...runs, { journal: projectJournal, after: head?.count ?? 0, rows: shared }],
  });
  await store.close();
}

function findHead(rows: readonly JournalRow[]): Head | undefined {
  const last = rows.at(-1);

  return last && { count: last.seq, hash: last.hash };
}
