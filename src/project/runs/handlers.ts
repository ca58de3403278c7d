import { checkHandlerRegistered } from "../../actions/call.ts";
import type { ProvisoError } from "../../core/error.ts";
import type { EngineDeps } from "../../engine/run-context.ts";
import { type RunState, stepState } from "../../journal/state.ts";

/**
 * The error for the first `call` step that the run has yet to pass, and whose handler is in another program.
 * `from` is the step that the run is to go back to.
 */
export function findMissingHandler(
  state: RunState,
  handlers: EngineDeps["handlers"],
  from = state.restartAt,
): ProvisoError | undefined {
  const { plan, cursor, stepsDone, status } = state;
  if (status === "cancelled" || (stepsDone && from === undefined)) return undefined;

  const start = plan.byId.get(from ?? cursor ?? "")?.position ?? 0;

  for (const step of plan.byId.values()) {
    const { open, outcome } = stepState(state, step.id);
    const isDone = from === undefined && !open && (outcome === "passed" || outcome === "skipped");
    const error = step.position >= start && !isDone && checkHandlerRegistered(step, handlers);
    if (error) return error;
  }

  return undefined;
}
