import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { linkEvent } from "../journal/chain.ts";
import { createRunState } from "../journal/fold.ts";
import { findHistoryFact } from "../journal/history-facts.ts";
import { appendToProject } from "../project/runs/project-journal.ts";
import { openStore } from "../store/open.ts";
import { compile } from "../workflow/compile.ts";
import { JournalWriter, loadRun } from "./journal-writer.ts";

const actor = "human:test";
const note = (append) => void append({ type: "run_resumed" });

/** `during` runs while a commit is under way. `batches` holds the size of each commit. */
async function openJournal(during = () => {}) {
  const folder = mkdtempSync(join(tmpdir(), "proviso-ledger-"));
  const store = await openStore(folder, {}, { create: true });
  onTestFinished(() => store.close().then(() => rmSync(folder, { recursive: true })));

  const pinned = { workflow: { name: "w", steps: [{ id: "a", call: "a" }] } };
  const started = { type: "run_started", workflow: "w", plan: compile(pinned).digest, pinned, inputs: {} };
  const { event, row } = linkEvent("run", undefined, started, { at: new Date().toISOString(), actor });
  const anchor = findHistoryFact(createRunState(event), event, row.hash);
  await appendToProject(store, actor, () => anchor, [{ journal: "run", after: 0, rows: [row] }]);

  const batches = [];
  const commit = (changes) => {
    batches.push(changes.appends[0].rows.length);
    during();
    return store.commit(changes);
  };

  return {
    store,
    batches,
    journal: new JournalWriter({ ...store, commit }, actor, await loadRun(store, "run")),
  };
}

test("work that runs side by side shares its commits, and none goes on before its own entry is durable", async () => {
  const { journal, batches, store } = await openJournal();

  const worker = async () => {
    for (let round = 0; round < 5; round++) {
      journal.stage(note);
      const { count } = journal.head;
      await journal.commit();
      expect((await store.head("run")).count).toBeGreaterThanOrEqual(count);
    }
  };
  await Promise.all(Array.from({ length: 8 }, worker));

  expect(batches).toEqual([8, 8, 8, 8, 8]);
});

test("an entry that is staged during a commit is made durable by the next one", async () => {
  let late: Promise<void> | undefined;
  const { journal, store } = await openJournal(() => {
    if (late) return;
    journal.stage(note);
    late = journal.commit();
  });

  journal.stage(note);
  await journal.commit();
  await late;

  expect((await store.head("run")).count).toBe(3);
});

test("a report that comes in during a commit is made though nobody commits again", async () => {
  const report = { make: () => {} };
  const made = new Promise<void>((resolve) => Object.assign(report, { make: resolve }));
  const { journal } = await openJournal(() => journal.afterCommit(report.make));

  journal.stage(note);

  await expect(made).resolves.toBeUndefined();
});
