import type { Workspace } from "../project/workspace.ts";
import type { Tables } from "../store/service/tables.ts";
import { openSqliteTables } from "../store/sqlite/tables.ts";

/** The server's tables, with the project's store created if need be. */
export async function openTables(ws: Workspace): Promise<Tables> {
  const { home, store } = await ws.site();
  if (!store.shared) return openSqliteTables(home);

  return (await import("../store/postgres/tables.ts")).openPostgresTables(store.shared.database);
}
