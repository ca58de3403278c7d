// Pure rules: whether a server should resume a run, and when one wait differs from the last.

import { computeJsonDigest } from "../../core/digest.ts";
import type { RunEvent } from "../../journal/events.ts";
import { type RunState, stepState } from "../../journal/state.ts";
import { computeRunPosition } from "../../rules/run-position.ts";
import type { RunJob } from "../../store/service/runs.ts";
import { getStep, listWithDescendants } from "../../workflow/structure.ts";

/** What has been recorded since a run job was written. */
export interface EventsSince {
  readonly events: readonly RunEvent[];
  readonly sharedLimitSet: boolean;
}

/** Whether this job should resume a run that nobody is driving. */
export function shouldResume(
  { cause }: RunJob,
  state: RunState,
  { events, sharedLimitSet }: EventsSince,
): boolean {
  if (state.status === "cancelled") return false;

  const drivenAt = events.findLastIndex(({ type }) => type === "run_started" || type === "run_resumed");
  if (drivenAt >= 0 && wasInterrupted(state)) return true;
  if (cause === "start") return false;
  if (cause === "resume") return drivenAt < 0 && state.status !== "failed";

  const unhandled = events.slice(drivenAt + 1).filter(isResponse);
  if (state.status === "waiting" || state.status === "running") return unhandled.length > 0 || sharedLimitSet;

  return state.status === "failed" && unhandled.some((response) => liftsFailure(state, response));
}

/** Whether a start or a resume is recorded that no process has acted on yet. */
export function hasPendingStart({ events }: EventsSince): boolean {
  const last = events.findLast((event) => !isResponse(event));

  return last?.type === "run_started" || last?.type === "run_resumed";
}

/** Resuming an uncertain run repeats nothing, and lets its probes answer. */
function wasInterrupted({ status, stop }: RunState): boolean {
  return status === "running" || status === "uncertain" || stop?.cause === "interrupt";
}

function isResponse(event: RunEvent): boolean {
  if (event.type === "decision") return !event.check;
  if (event.type === "resolution") return event.by === "operator";

  if (event.type === "outdated_resolved") return true;

  return event.type === "answer" || event.type === "budget_set" || event.type === "cost_settled";
}

/**
 * Whether an approval or waiver after the failure lets the run go on. Not if resuming would retry some other failed
 * step.
 */
function liftsFailure(state: RunState, response: RunEvent): boolean {
  if (response.type !== "decision" || response.seq <= (state.stop?.seq ?? 0)) return false;
  if (response.decision !== "approved" && response.decision !== "waived") return false;

  const reopened = state.cursor === undefined ? [] : listWithDescendants(getStep(state.plan, state.cursor));

  return reopened.every(({ id }) => {
    const { attempts, outcome } = stepState(state, id);
    return id === response.gate || attempts.length === 0 || outcome === "passed";
  });
}

/** A key for one wait. A resume that finds the run waiting for the same things gives the same key. */
export function computeWaitKey(state: RunState): string | undefined {
  const { status, waiting } = computeRunPosition(state, true);
  const refusal = state.stop?.refusal;
  if (status === "uncertain" && refusal?.kind === "in_doubt")
    return `run:${state.run}:${computeJsonDigest([state.attempts.length, refusal.run, refusal.step])}`;
  if (waiting.length === 0) return undefined;

  const marks = waiting.map(({ step, for: what }) => [
    step,
    what,
    stepState(state, step).visits,
    state.decisions.get(step)?.event.seq ?? 0,
  ]);

  return `run:${state.run}:${computeJsonDigest([state.attempts.length, marks])}`;
}
