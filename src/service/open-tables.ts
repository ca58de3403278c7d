import type { Workspace } from "../project/workspace.ts";
import { openServiceTables } from "../store/service/open.ts";

/** The server's tables and queue. The project's store is created if need be. */
export async function openTables(ws: Workspace): ReturnType<typeof openServiceTables> {
  const { home, store } = await ws.openEngine();

  return openServiceTables(store, home);
}
