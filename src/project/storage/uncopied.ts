import { join } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { projectJournal } from "../../journal/row.ts";
import { readMove } from "../../store/moved.ts";
import { hasEmbeddedRuns } from "../../store/open.ts";
import type { Store } from "../../store/store.ts";

/**
 * Throws if the database is empty and the folder's embedded store has runs. Writing to the database would
 * lose their rejections and uncertain effects, and `store copy` needs it empty. A database that already has
 * runs is accepted, since the user is joining it.
 */
export async function assertStoreCopied(home: string, shared: Store): Promise<void> {
  if ((await shared.head(projectJournal)) || !(await hasEmbeddedRuns(home))) return;

  const move = readMove(home);
  const advice = move?.done
    ? `They were copied to ${move.place}: check PROVISO_DATABASE_URL`
    : "Bring them along with `proviso store copy`";

  throw new ProvisoError(
    "STORE_NOT_COPIED",
    `The database ${shared.shared?.place} has none of the runs in ${home}, so it knows nothing of their ` +
      `decisions and uncertain effects. ${advice}. To start afresh instead, move ${join(home, "proviso.db")} aside.`,
  );
}
