import type { RunState } from "../../journal/state.ts";
import { attemptsInDoubt } from "../../rules/position.ts";

/**
 * Whether a run that nobody drives only waits for a worker. `from` is how many events it held when its latest
 * continuation was caused: a later stop is that continuation's own work.
 */
export function isQueued(state: RunState, from: number | undefined): boolean {
  if (from === undefined || attemptsInDoubt(state, false).length > 0) return false;

  const { status, stop } = state;
  if (status === "waiting") return (stop?.seq ?? 0) <= from;

  return status === "running" || (status === "failed" && stop?.cause === "interrupt");
}
