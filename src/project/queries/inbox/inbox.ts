import { ProvisoError } from "../../../core/error.ts";
import { loadRun } from "../../../engine/ledger.ts";
import { readProject } from "../../../engine/project-reader.ts";
import { projectJournal } from "../../../journal/row.ts";
import type { Store } from "../../../store/store.ts";
import { withWriterState } from "../../runs/liveness.ts";
import type { InboxItem, InboxView } from "../../views.ts";
import type { Workspace } from "../../workspace.ts";
import { listInboxItems } from "./items.ts";

interface RunItems {
  /**
   * The state that the items were computed from. `undefined` if they can change without an event, as when a
   * writer dies.
   */
  readonly basis: string | undefined;
  /** `undefined` for a broken journal. */
  readonly items: readonly InboxItem[] | undefined;
}

/** What was last read for each tenant, by run, so that a poll reads only the journals that have grown. */
const caches = new WeakMap<Store, Map<Workspace["tenant"], ReadonlyMap<string, RunItems>>>();

/** Lists what waits for a person, across all runs. */
export async function listInbox(ws: Workspace): Promise<InboxView> {
  const store = await ws.store();
  if (!store) return { items: [], broken: [] };

  const owner = store.unwrapped ?? store;
  const cache = caches.get(owner) ?? new Map<Workspace["tenant"], ReadonlyMap<string, RunItems>>();
  const byRun = new Map<string, RunItems>();
  // Shared budgets are in the project's journal and reset each day, so both are part of the cache key.
  const shared = `${(await store.head(projectJournal))?.hash} ${new Date().toISOString().slice(0, 10)}`;

  for (const run of await listRunsThatMayWait(store)) {
    const basis = `${(await store.head(run))?.hash} ${shared}`;
    const last = cache.get(ws.tenant)?.get(run);

    byRun.set(run, last?.basis === basis ? last : await readItems(ws, store, run, basis));
  }
  caches.set(owner, cache.set(ws.tenant, byRun));

  return {
    items: [...byRun.values()]
      .flatMap(({ items = [] }) => items)
      .sort((a, b) => Date.parse(a.since) - Date.parse(b.since)),
    broken: [...byRun].flatMap(([run, { items }]) => (items ? [] : [run])),
  };
}

/** Lists the unfinished runs, and the ended ones that still have an uncertain effect. */
async function listRunsThatMayWait(store: Store): Promise<ReadonlySet<string>> {
  const runs = [...(await store.runs({ statuses: ["running", "waiting", "uncertain"] }))];

  for (const { open } of (await readProject(store)).history.workflows.values()) {
    for (const { run } of open.values()) runs.push(...(await store.runs({ prefix: run, limit: 1 })));
  }

  return new Set(runs.map(({ run }) => run));
}

async function readItems(ws: Workspace, store: Store, run: string, basis: string): Promise<RunItems> {
  try {
    const seen = await withWriterState({ ...(await loadRun(store, run)), store });
    const items = await listInboxItems(ws, { ...seen, at: new Date().toISOString() });

    return { basis: seen.driven ? undefined : basis, items };
  } catch (error) {
    if (!(error instanceof ProvisoError && error.code === "JOURNAL_BROKEN")) throw error;

    return { basis: undefined, items: undefined };
  }
}
