// Tells which budget reservations belong to a live process, and waits for those to settle.
import { setTimeout as sleep } from "node:timers/promises";
import type { BudgetCall } from "../budgets/ledger.ts";
import type { ProjectState } from "../journal/project.ts";
import { projectJournal } from "../journal/row.ts";
import type { Store } from "../store/store.ts";

const pollMs = 50;

/**
 * The name of the lock that a run's writer holds. A judge outside any run holds it for the `run` of its
 * calls.
 */
export function getWriterLockName(run: string): string {
  return `run:${run}`;
}

/** Those of the calls whose process is still alive. */
export async function filterLiveCalls(
  store: Store,
  calls: readonly BudgetCall[],
): Promise<readonly BudgetCall[]> {
  const live = new Set<string>();

  for (const run of new Set(calls.map(({ run }) => run))) {
    if (await store.locks.isHeld(getWriterLockName(run))) live.add(run);
  }

  return calls.filter(({ run }) => live.has(run));
}

/**
 * Waits while any of `calls` is live. Returns true as soon as the project's journal has grown past `project`.
 */
export async function waitForSettlement(
  store: Store,
  project: ProjectState,
  calls: readonly BudgetCall[],
  signal: AbortSignal,
): Promise<boolean> {
  while (!signal.aborted) {
    const live = await filterLiveCalls(store, calls);
    if ((await store.head(projectJournal))?.count !== project.head?.count) return true;
    if (live.length === 0) break;

    await sleep(pollMs);
  }

  return false;
}
