import type { RunView } from "../views.ts";

export type RunOutcome = "succeeded" | "failed" | "waiting" | "uncertain";

/**
 * The outcome that decides a command's exit code. A succeeded run has a `reason` only if a resume found that
 * its gates no longer hold.
 */
export function getRunOutcome(view: RunView): RunOutcome {
  if (view.waiting.some((entry) => entry.for === "resolution" && !entry.outdated)) return "uncertain";
  if (view.status === "cancelled") return "failed";
  if (view.status === "running") return "waiting";
  if (view.status !== "succeeded" || view.reason === null) return view.status;

  return view.gates.some(({ blocking, state }) => blocking && state === "rejected") ? "failed" : "waiting";
}
