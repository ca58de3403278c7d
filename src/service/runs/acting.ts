import { ProvisoError } from "../../core/error.ts";
import { load } from "../../engine/ledger.ts";
import { findRunner } from "../../project/runs/runner.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { RunEntry, Store } from "../../store/store.ts";
import { defaultTenant, type Principal, type Service } from "../service.ts";

export type Someone = Pick<Principal, "tenant" | "actor">;

/** Someone at work on one of their runs. */
export interface Acting {
  readonly service: Service;
  readonly who: Someone;
  readonly ws: Workspace;
  readonly run: string;
  /** It only says whom to ask, and whose queue to use. Whoever acts reads the journal again. */
  readonly holder: string | undefined;
}

/** The workspace, with every use of its store going through `change`. */
export function through(ws: Workspace, change: (store: Store) => Store): Workspace {
  const wrap = (store: Store): Store => ({ ...change(store), unwrapped: store.unwrapped ?? store });

  return {
    ...ws,
    store: () => ws.store().then((store) => store && wrap(store)),
    site: () => ws.site().then((site) => ({ ...site, store: wrap(site.store) })),
  };
}

/** The project as a principal has it. Its store lists no other tenant's run, so no use case can find one. */
export function actingAs({ ws }: Service, { actor, tenant: name }: Someone): Workspace {
  const tenant = name === defaultTenant ? null : name;

  return through({ ...ws, actor, tenant }, (store) => ({
    ...store,
    runs: (filter) => store.runs({ ...filter, tenant }),
    journals: async () => (await store.runs({ tenant })).map(({ run }) => run),
  }));
}

/** As `actingAs`, once `run` is known to be the whole id of one of the principal's runs. */
export async function actingOn(service: Service, who: Someone, run: string): Promise<Workspace> {
  const ws = actingAs(service, who);
  await entryOf(ws, run);

  return ws;
}

/** As `actingOn`, for what may need the run's holder. */
export async function upon(service: Service, { tenant, actor }: Someone, run: string): Promise<Acting> {
  const who = { tenant, actor };
  const ws = actingAs(service, who);
  const { runner } = await entryOf(ws, run);
  const isUnnamed = runner === undefined && ws.isShared();
  const holder = isUnnamed ? findRunner(ws, await load((await ws.site()).store, run)) : runner;

  return { service, who, ws, run, holder };
}

export function isElsewhere(acting: Acting): acting is Acting & { readonly holder: string } {
  return acting.holder !== undefined && acting.holder !== acting.ws.runner();
}

async function entryOf(ws: Workspace, run: string): Promise<RunEntry> {
  const [entry] = (await (await ws.store())?.runs({ prefix: run, limit: 1 })) ?? [];
  if (entry?.run === run) return entry;

  throw new ProvisoError(
    "RUN_NOT_FOUND",
    "There is no such run. Give a whole id, as GET /v1/runs lists them.",
  );
}
