import { JournalWriter, loadRun } from "../../engine/journal-writer.ts";
import { recoverAttempts } from "../../engine/recover.ts";
import type { Records } from "../../rules/records.ts";
import { openEngineForRecovery } from "../runs/runner.ts";
import { withWriterLock } from "../runs/writer.ts";
import type { Workspace } from "../workspace.ts";

/**
 * Ends the processes that a dead writer left, and settles its attempts. Throws `RUN_BUSY` if one is alive.
 */
export async function recoverRun(ws: Workspace, loaded: Records): Promise<void> {
  const { run, plan } = loaded.state;
  const engine = await openEngineForRecovery(ws, loaded);

  await withWriterLock(engine.store, run, async (fenced) =>
    recoverAttempts(engine, new JournalWriter(fenced, ws.actor, await loadRun(fenced, run, plan))),
  );
}
