// The handlers of `call` steps live in the program that started the run, and a server has none.
// So a server records decisions on such a run, and leaves resuming it to that program.
import { checkHandlerRegistered } from "../../actions/call.ts";
import type { ProvisoError } from "../../core/error.ts";
import { isObject } from "../../core/json.ts";
import { selectRun } from "../../project/runs/select.ts";
import type { RunRequest } from "./principal-scope.ts";

export async function hasHandlers({ ws, run }: RunRequest): Promise<boolean> {
  const { plan } = (await selectRun(ws, { run })).state;

  return [...plan.byId.values()].some(({ action }) => action?.kind === "call");
}

/** Resuming would fail the run at that step, so the request is refused with the run unchanged. */
export async function refuseIfHandlerIsDue(request: RunRequest): Promise<void> {
  const error = await findDueHandler(request);
  if (error) throw error;
}

/** Drops `proviso resume` from a view's advice if the server would refuse it. */
export async function withoutFutileResume(request: RunRequest, view: unknown): Promise<unknown> {
  if (!isObject(view) || !Array.isArray(view.next)) return view;

  const next = view.next.filter((command) => !String(command).startsWith("proviso resume"));

  return next.length < view.next.length && (await findDueHandler(request)) ? { ...view, next } : view;
}

/** The error for the first `call` step that has not passed yet. */
async function findDueHandler({ ws, run }: RunRequest): Promise<ProvisoError | undefined> {
  const { plan, steps } = (await selectRun(ws, { run })).state;
  const due = [...plan.byId.values()].find(
    ({ id, action }) => action?.kind === "call" && steps.get(id)?.outcome !== "passed",
  );

  return due && checkHandlerRegistered(due, {});
}
