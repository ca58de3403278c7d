// Decides whether a step or item needs another attempt, or else how it ended.
import { hasActionSucceeded } from "../journal/outcome.ts";
import { type Attempt, fallsBack, type RunState, stepState } from "../journal/state.ts";
import type { Step } from "../workflow/plan.ts";
import { findEnclosingGate } from "../workflow/structure.ts";
import { findExpiry } from "./expiry.ts";

/** `reuse`: it passed before, and that still counts if its subjects are the same. */
export type UnitStatus = "attempt" | "reuse" | "passed" | "failed" | "inconclusive" | "uncertain";

/** The status of a step, or of one item of it, in the current round. */
export function computeUnitStatus(state: RunState, step: Step, key: string): UnitStatus {
  const { latest, visits, roundAt, renewedAt, voidedAt } = stepState(state, step.id);
  const last = latest.get(key);
  if (!last) return "attempt";
  if (state.uncertain.has(last) || state.unsettled.has(last)) return "uncertain";

  if (last.intent.seq < Math.max(renewedAt, voidedAt)) return "attempt";

  const sameVisit = last.intent.visit === visits;
  const isEffect = step.requires !== undefined;

  if (last.outcome === "passed" || last.resolution?.answer === "done") {
    if (last.intent.gate !== undefined && !isEffect) return "reuse";
    return sameVisit ? "passed" : "attempt";
  }

  // The effect has happened, so it is not repeated even though its subjects changed or vanished while it ran.
  if (isEffect && sameVisit && hasActionSucceeded(step, last)) return "failed";
  if (last.intent.seq < roundAt) return "attempt";

  return computeStatusInRound(step, last);
}

/**
 * Whether an earlier pass may be reused. Under `valid_for` only one from this round may, since the new
 * decision is dated now.
 */
export function mayReusePass(
  state: RunState,
  step: Step,
  { intent, observation }: Attempt,
  now: number,
): boolean {
  const gate = findEnclosingGate(state.plan, step)?.gate;
  if (gate?.validForMs === undefined) return true;

  return intent.seq > stepState(state, step.id).roundAt && !findExpiry(gate, (observation ?? intent).at, now);
}

function computeStatusInRound(step: Step, last: Attempt): UnitStatus {
  const { outcome, resolution, failures, moves } = last;

  if (resolution) {
    // A probe's retries are limited too. Otherwise a step that always times out could loop forever.
    const isOutOfRetries = resolution.by === "probe" && failures > step.retries;
    return resolution.answer === "fail" || isOutOfRetries ? "failed" : "attempt";
  }

  if (fallsBack(last)) return "attempt";
  if (outcome === "moved") return moves === 0 && step.requires === undefined ? "attempt" : "failed";
  if (outcome === "failed" || outcome === "inconclusive")
    return failures < step.retries ? "attempt" : outcome;

  return "attempt";
}
