import { ProvisoError } from "../../../core/error.ts";
import type { Store } from "../../../store/store.ts";
import type { Workspace } from "../../workspace.ts";
import { defaultTenant, type Principal, type Service } from "../service.ts";

export type Someone = Pick<Principal, "tenant" | "actor">;

/** The project as a principal has it. Its store lists no other tenant's run, so no use case can find one. */
export function actingAs({ ws }: Service, { actor, tenant: name }: Someone): Workspace {
  const tenant = name === defaultTenant ? null : name;

  const narrowed = (store: Store): Store => ({
    ...store,
    runs: (filter) => store.runs({ ...filter, tenant }),
    journals: async () => (await store.runs({ tenant })).map(({ run }) => run),
  });

  return {
    ...ws,
    actor,
    tenant,
    store: () => ws.store().then((store) => store && narrowed(store)),
    site: () => ws.site().then((site) => ({ ...site, store: narrowed(site.store) })),
  };
}

/** As `actingAs`, once `run` is known to be the whole id of one of the principal's runs. */
export async function actingOn(service: Service, who: Someone, run: string): Promise<Workspace> {
  const ws = actingAs(service, who);
  const [entry] = (await (await ws.store())?.runs({ prefix: run, limit: 1 })) ?? [];
  if (entry?.run === run) return ws;

  throw new ProvisoError(
    "RUN_NOT_FOUND",
    "There is no such run. Give a whole id, as GET /v1/runs lists them.",
  );
}
