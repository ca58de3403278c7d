import { setTimeout as sleep } from "node:timers/promises";
import { ProvisoError } from "../../core/error.ts";
import { JournalWriter } from "../../engine/journal-writer.ts";
import type { Store } from "../../store/store.ts";
import { findOtherRunner } from "../runs/runner.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import { buildRunView } from "../runs/view.ts";
import { hasWriter } from "../runs/writer.ts";
import type { RunView } from "../views.ts";
import type { Workspace } from "../workspace.ts";
import { recoverRun } from "./recover.ts";

/** Long enough for the writer to see the cancellation, and to send its commands TERM and then KILL. */
const cleanUpTimeoutMs = 10_000;
const pollMs = 50;

/** Cancels a run permanently, and waits for its commands to end. */
export async function cancelRun(ws: Workspace, choice: RunChoice = {}): Promise<RunView> {
  const selected = await selectRun(ws, choice);
  const { store } = selected;
  const writer = new JournalWriter(store, ws.actor, selected);

  writer.stage(
    (append, state) =>
      void (state.status !== "cancelled" && append({ type: "run_cancelled", keeps_doubt: true })),
  );
  await writer.commit();

  const driven = !(await waitForCommandsToEnd(ws, store, writer));

  return buildRunView(ws, store, writer, { driven });
}

/**
 * Returns whether the run's commands ended in time. A live writer ends its own. Those of a dead writer are
 * ended here, unless they are on another runner.
 */
async function waitForCommandsToEnd(ws: Workspace, store: Store, writer: JournalWriter): Promise<boolean> {
  for (const until = Date.now() + cleanUpTimeoutMs; Date.now() < until; await sleep(pollMs)) {
    try {
      if (!findOtherRunner(ws, writer)) await recoverRun(ws, writer);
      else if (await hasWriter(store, writer.state.run)) continue;

      await writer.sync();
      return true;
    } catch (error) {
      if (!(error instanceof ProvisoError && error.code === "RUN_BUSY")) throw error;
    }
  }

  return false;
}
