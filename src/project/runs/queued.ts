import type { RunState } from "../../journal/state.ts";
import { attemptsInDoubt } from "../../rules/position.ts";

/**
 * Whether a run that no process drives is only waiting for a worker. `from` is the number of events that the
 * run had when its latest job was queued. A stop after that means the job has already run.
 */
export function isQueued(state: RunState, from: number | undefined): boolean {
  if (from === undefined || attemptsInDoubt(state, false).length > 0) return false;

  const { status, stop } = state;
  if (status === "waiting") return (stop?.seq ?? 0) <= from;

  return status === "running" || (status === "failed" && stop?.cause === "interrupt");
}
