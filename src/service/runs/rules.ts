import { digestOfJson } from "../../core/digest.ts";
import type { RunEvent } from "../../journal/events.ts";
import { type RunState, stepState } from "../../journal/state.ts";
import { positionOf } from "../../rules/position.ts";
import type { RunJob } from "../../store/service/runs.ts";
import { familyOf, stepOf } from "../../workflow/structure.ts";

/** What has happened since a duty was written. */
export interface Since {
  readonly events: readonly RunEvent[];
  readonly sharedLimitSet: boolean;
}

/** Whether a run that nobody drives is to be resumed for this duty. */
export function owesResume({ cause }: RunJob, state: RunState, { events, sharedLimitSet }: Since): boolean {
  if (state.status === "cancelled") return false;

  const drivenAt = events.findLastIndex(({ type }) => type === "run_started" || type === "run_resumed");
  if (drivenAt >= 0 && wasCutShort(state)) return true;
  if (cause === "start") return false;
  if (cause === "resume") return drivenAt < 0 && state.status !== "failed";

  const unheard = events.slice(drivenAt + 1).filter(isWord);
  if (state.status === "waiting" || state.status === "running") return unheard.length > 0 || sharedLimitSet;

  return state.status === "failed" && unheard.some((word) => liftsFailure(state, word));
}

/** Whether a start or a resume is recorded that no process has acted on yet. */
export function isUnbegun({ events }: Since): boolean {
  const last = events.findLast((event) => !isWord(event));

  return last?.type === "run_started" || last?.type === "run_resumed";
}

/** Resuming an uncertain run repeats nothing, and lets its probes answer. */
function wasCutShort({ status, stop }: RunState): boolean {
  return status === "running" || status === "uncertain" || stop?.cause === "interrupt";
}

function isWord(event: RunEvent): boolean {
  if (event.type === "decision") return !event.check;
  if (event.type === "resolution") return event.by === "operator";

  if (event.type === "outdated_resolved") return true;

  return event.type === "answer" || event.type === "budget_set" || event.type === "cost_settled";
}

/** A yes given after the failure, unless a resume would then try again a step that the yes is not about. */
function liftsFailure(state: RunState, word: RunEvent): boolean {
  if (word.type !== "decision" || word.seq <= (state.stop?.seq ?? 0)) return false;
  if (word.decision !== "approved" && word.decision !== "waived") return false;

  const reopened = state.cursor === undefined ? [] : familyOf(stepOf(state.plan, state.cursor));

  return reopened.every(({ id }) => {
    const { attempts, outcome } = stepState(state, id);
    return id === word.gate || attempts.length === 0 || outcome === "passed";
  });
}

/** Names one wait. A resume that finds the run waiting for the very same things gives the same name. */
export function nameOfWait(state: RunState): string | undefined {
  const { status, waiting } = positionOf(state, true);
  const refusal = state.stop?.refusal;
  if (status === "uncertain" && refusal?.kind === "in_doubt")
    return `run:${state.run}:${digestOfJson([state.attempts.length, refusal.run, refusal.step])}`;
  if (waiting.length === 0) return undefined;

  const marks = waiting.map(({ step, for: what }) => [
    step,
    what,
    stepState(state, step).visits,
    state.decisions.get(step)?.event.seq ?? 0,
  ]);

  return `run:${state.run}:${digestOfJson([state.attempts.length, marks])}`;
}
