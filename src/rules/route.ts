// Moves a run from one step to the next, in file order or by a step's `on`.

import { findObjection } from "../journal/decisions.ts";
import type { JumpOrigin } from "../journal/events.ts";
import { isProgramMissing } from "../journal/outcome.ts";
import { type RunState, stepState } from "../journal/state.ts";
import type { Step, Trigger } from "../workflow/plan.ts";
import { findEnclosingGate, getStep, isBlocking, listWithDescendants } from "../workflow/structure.ts";
import { type EngineCommand, fail, record } from "./command.ts";

export const maxFeedbackLength = 32 * 1024;

/** Where `on` sends the run, or `undefined` for the default. A step inside a group follows the group's. */
export function findJumpTarget(
  state: RunState,
  step: Step,
  trigger: Trigger | "skipped",
): string | undefined {
  if (trigger === "skipped") return undefined;

  const { on } = state.plan.steps[step.position] ?? step;

  return on[trigger] ?? (trigger === "inconclusive" ? on.failed : undefined);
}

/** Follows `on`, or else fails the run. */
export function followTrigger(state: RunState, step: Step, trigger: Trigger, reason: string): EngineCommand {
  const target = findJumpTarget(state, step, trigger) ?? "$fail";
  if (target === "$fail") return fail(reason);

  const from = { step: step.id, on: trigger };
  if (target === "$done") return record({ type: "steps_done", from });

  if (trigger === "failed" && lacksProgram(state, step) && leadsBack(state, target, step))
    return fail(
      `${reason}; a program that it needs is missing or cannot be run, which ${target} is not asked to fix. ` +
        "Install it, then resume",
    );

  return enter(state, getStep(state.plan, target), {
    from,
    feedback: buildFeedback(state, step, trigger, reason),
    reason,
  });
}

/** Whether a blocking check in the step could not run its program in its last round. */
function lacksProgram(state: RunState, step: Step): boolean {
  return listWithDescendants(step).some((member) => {
    const check = findEnclosingGate(state.plan, member);
    const { latest, roundAt } = stepState(state, member.id);

    return (
      check !== undefined &&
      (check === step || isBlocking(check)) &&
      [...latest.values()].some((attempt) => attempt.intent.seq > roundAt && isProgramMissing(attempt))
    );
  });
}

/** Whether the run comes to `step` again from `target`, if all steps on the way pass. */
function leadsBack({ plan }: RunState, target: string, step: Step): boolean {
  const seen = new Set<Step>();

  for (let at = plan.byId.get(target); at && !seen.has(at); ) {
    if (at.position === step.position) return true;

    seen.add(at);
    at = at.on.passed === undefined ? plan.steps[at.position + 1] : plan.byId.get(at.on.passed);
  }

  return false;
}

/** Goes on to the step after `step`, or to the first. */
export function advance(state: RunState, step: Step | undefined): EngineCommand {
  const following = state.plan.steps[step ? step.position + 1 : 0];

  return following ? enter(state, following) : record({ type: "steps_done" });
}

interface Jump {
  readonly from: JumpOrigin;
  readonly feedback: string | undefined;
  readonly reason: string;
}

export function enter(state: RunState, step: Step, jump?: Jump): EngineCommand {
  const visit = stepState(state, step.id).visits + 1;
  if (visit > step.maxVisits) {
    const exhausted = `${step.id} has used its max_visits of ${step.maxVisits}`;
    return fail(jump ? `${jump.reason}; ${exhausted}` : exhausted);
  }

  return record({ type: "step_entered", step: step.id, visit, from: jump?.from, feedback: jump?.feedback });
}

function buildFeedback(state: RunState, step: Step, trigger: Trigger, reason: string): string | undefined {
  if (trigger === "stale") return reason;
  if (trigger === "rejected" || trigger === "changes_requested")
    return findObjection(state, step.id)?.comment || reason;

  const tails = listWithDescendants(step).flatMap((member) => {
    const { latest, roundAt } = stepState(state, member.id);

    return [...latest.values()].flatMap(({ intent, observation, outcome }) => {
      const tells = intent.seq > roundAt && (outcome === "passed") === (trigger === "passed");
      const source = member === step && !intent.item ? "" : `${intent.item?.label ?? member.id}:\n`;

      return tells && observation?.tail ? [source + observation.tail] : [];
    });
  });

  if (tails.length > 0) return tails.join("\n").slice(-maxFeedbackLength).toWellFormed();

  return trigger === "passed" ? undefined : reason;
}

export function decideAfterStep(state: RunState, step: Step): EngineCommand {
  const { outcome = "failed", reason, reply, visits } = stepState(state, step.id);
  if (outcome === "skipped") return advance(state, step);
  if (step.callback && reply === "return") return enter(state, step);
  if (step.callback && reply === undefined) {
    const waiting = [{ step: step.id, visit: visits, for: "callback" } as const];
    return record({
      type: "run_stopped",
      status: "waiting",
      reason: `${step.id} ${outcome}, and waits for an answer`,
      waiting,
    });
  }

  const goesOn = outcome === "passed" || step.gate?.enforcement === "advisory";
  if (goesOn && findJumpTarget(state, step, outcome) === undefined) return advance(state, step);

  const verb = outcome === "passed" || outcome === "failed" ? outcome : `was ${outcome}`;
  const objected = outcome === "rejected" || outcome === "changes_requested";
  const summary = objected ? `was ${reason}` : [verb, reason].filter(Boolean).join(": ");

  return followTrigger(state, step, outcome, `${step.id} ${summary}`);
}
