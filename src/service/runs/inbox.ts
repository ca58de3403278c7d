import { ProvisoError } from "../../core/error.ts";
import { load } from "../../engine/ledger.ts";
import { readProject } from "../../engine/project-reader.ts";
import { projectJournal } from "../../journal/row.ts";
import { type InboxItem, itemsOf } from "../../project/queries/inbox.ts";
import { withWriter } from "../../project/queries/status.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { Store } from "../../store/store.ts";
import type { Principal, Service } from "../service.ts";
import { actingAs } from "./acting.ts";

export interface InboxView {
  /** Oldest first. */
  readonly items: readonly InboxItem[];
  /** Unfinished runs whose journals do not verify, so that nobody knows what they wait for. */
  readonly broken: readonly string[];
}

interface Seen {
  /** What the items follow from. `undefined` if they may change with no new event, as when a writer dies. */
  readonly basis: string | undefined;
  /** `undefined` for a broken journal. */
  readonly items: readonly InboxItem[] | undefined;
}

/** Each tenant's last look, by run, so that a poll reads only the journals that have grown. */
const lastLooks = new WeakMap<Service, Map<string, ReadonlyMap<string, Seen>>>();

export async function inbox(service: Service, principal: Principal): Promise<InboxView> {
  const ws = actingAs(service, principal);
  const store = await ws.store();
  if (!store) return { items: [], broken: [] };

  const looks = lastLooks.get(service) ?? new Map<string, ReadonlyMap<string, Seen>>();
  const look = new Map<string, Seen>();
  // Shared budgets are kept in the project's journal, and start afresh with the day.
  const shared = `${(await store.head(projectJournal))?.hash} ${new Date().toISOString().slice(0, 10)}`;

  for (const run of await listRunsThatMayWait(store)) {
    const basis = `${(await store.head(run))?.hash} ${shared}`;
    const last = looks.get(principal.tenant)?.get(run);

    look.set(run, last?.basis === basis ? last : await see(ws, store, run, basis));
  }
  lastLooks.set(service, looks.set(principal.tenant, look));

  return {
    items: [...look.values()]
      .flatMap(({ items = [] }) => items)
      .sort((a, b) => Date.parse(a.since) - Date.parse(b.since)),
    broken: [...look].flatMap(([run, { items }]) => (items ? [] : [run])),
  };
}

/** A run that is over may still have an effect in doubt. */
async function listRunsThatMayWait(store: Store): Promise<ReadonlySet<string>> {
  const runs = [...(await store.runs({ statuses: ["running", "waiting", "uncertain"] }))];

  for (const { open } of (await readProject(store)).history.workflows.values()) {
    for (const { run } of open.values()) runs.push(...(await store.runs({ prefix: run, limit: 1 })));
  }

  return new Set(runs.map(({ run }) => run));
}

async function see(ws: Workspace, store: Store, run: string, basis: string): Promise<Seen> {
  try {
    const seen = await withWriter({ ...(await load(store, run)), store });
    const items = await itemsOf(ws, { ...seen, at: new Date().toISOString() });

    return { basis: seen.driven ? undefined : basis, items };
  } catch (error) {
    if (!(error instanceof ProvisoError && error.code === "JOURNAL_BROKEN")) throw error;

    return { basis: undefined, items: undefined };
  }
}
