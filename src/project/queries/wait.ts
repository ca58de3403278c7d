import { setTimeout as sleep } from "node:timers/promises";
import { ProvisoError } from "../../core/error.ts";
import { withQueueState } from "../runs/liveness.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import type { RunView } from "../views.ts";
import type { Workspace } from "../workspace.ts";
import { listInboxItems } from "./inbox/items.ts";
import type { RunWait } from "./inbox/views.ts";
import { getStatus } from "./status.ts";

export interface WaitOptions extends RunChoice {
  /** In seconds. */
  readonly timeout?: number;
  readonly signal?: AbortSignal;
}

const pollMs = 200;

/**
 * Waits until the run has ended, or someone has answered it so that it can be resumed. After a timeout or an
 * abort, it returns the run as it is.
 */
export async function waitForRun(ws: Workspace, options: WaitOptions = {}): Promise<RunView> {
  const { timeout = Number.POSITIVE_INFINITY, signal } = options;
  if (typeof timeout !== "number" || !(timeout >= 0)) {
    throw new ProvisoError("USAGE", "timeout is a number of seconds, 0 or more.");
  }

  const { run } = (await selectRun(ws, options)).state;
  const deadline = performance.now() + timeout * 1000;

  while (!signal?.aborted && performance.now() < deadline && (await isHeldUp(ws, run))) await sleep(pollMs);

  return getStatus(ws, { run });
}

/** Whether another process drives the run, or it still needs a person and nobody has answered since it stopped. */
async function isHeldUp(ws: Workspace, run: string): Promise<boolean> {
  const seen = await withQueueState(await selectRun(ws, { run }));
  const { state, head, driven, queued } = seen;
  if (driven || queued) return true;
  if (state.status === "cancelled" || (state.stop && head.count > state.stop.seq)) return false;

  return (await listInboxItems(ws, { ...seen, at: new Date().toISOString() })).some(needsPerson);
}

/**
 * Another run's uncertain effect and a shared budget can be settled without an event in this run's journal.
 */
function needsPerson({ other_doubt: doubt, needs }: RunWait): boolean {
  return doubt ? !doubt.resolved : !needs || Object.keys(needs).length > 0;
}
