import type { Jobs } from "../jobs.ts";
import { openSqliteTables } from "../sqlite/tables.ts";
import type { Store } from "../store.ts";
import type { Tables } from "./tables.ts";

/** Opens the server's tables and queue in the back end that `store` uses. */
export async function openServiceTables({ shared }: Store, home: string): Promise<Tables & { jobs: Jobs }> {
  if (!shared) return openSqliteTables(home);

  const { openPostgresTables } = await import("../postgres/tables.ts");
  const { postgresJobs } = await import("../postgres/jobs.ts");

  return { ...openPostgresTables(shared.database), jobs: postgresJobs(shared) };
}
