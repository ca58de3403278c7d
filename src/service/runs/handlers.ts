// The handlers of `call` steps live in the program that started the run, and a server has none.
// So a server records decisions on such a run, and leaves resuming it to that program.

import type { ProvisoError } from "../../core/error.ts";
import { isObject } from "../../core/json.ts";
import { findMissingHandler } from "../../project/runs/handlers.ts";
import { selectRun } from "../../project/runs/select.ts";
import type { RunRequest } from "./principal-scope.ts";

export async function hasHandlers({ ws, run }: RunRequest): Promise<boolean> {
  const { plan } = (await selectRun(ws, { run })).state;

  return [...plan.byId.values()].some(({ action }) => action?.kind === "call");
}

/** The run could not get past that step, so the request is refused with the run unchanged. */
export async function refuseIfHandlerIsDue(request: RunRequest): Promise<void> {
  const error = await findDueHandler(request);
  if (error) throw error;
}

/** Drops `proviso resume` from a view's advice if the server would refuse it. */
export async function withoutFutileResume(request: RunRequest, view: unknown): Promise<unknown> {
  if (!isObject(view) || !Array.isArray(view.next)) return view;

  const next = view.next.filter((command) => !String(command).startsWith("proviso resume"));

  const offersResume = view.resumable === true || next.length < view.next.length;
  if (!offersResume || !(await findDueHandler(request))) return view;

  return { ...view, next, ...("resumable" in view && { resumable: false }) };
}

/** The error for the first `call` step that has not passed yet. */
async function findDueHandler({ ws, run }: RunRequest): Promise<ProvisoError | undefined> {
  return findMissingHandler((await selectRun(ws, { run })).state, {});
}
