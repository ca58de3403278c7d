// Copies a decision from another run into this run's journal before the run acts on it, so that the journal
// shows every decision that the run relied on.
import { encodeSubjects, getDecisionSubjects } from "../journal/decisions.ts";
import type { RunDecision, RunState } from "../journal/state.ts";
import type { Step } from "../workflow/plan.ts";
import { isGate, listWithDescendants } from "../workflow/structure.ts";
import { type EngineCommand, record } from "./command.ts";
import { findDecisionAtCheck } from "./decision-in-force.ts";
import type { GateEvaluations } from "./gate-evaluations.ts";
import type { Records } from "./records.ts";

export function carryDecisions(state: RunState, evaluations: GateEvaluations): EngineCommand | undefined {
  for (const { step, decision, isEarlierPass } of evaluations.values()) {
    const command = isEarlierPass ? undefined : carryDecision(state, step.id, decision);
    if (command) return command;
  }

  return undefined;
}

/** As `carryDecisions`, for the checks in a step that is about to run. */
export function carryAtChecks(records: Records, step: Step): EngineCommand | undefined {
  for (const check of listWithDescendants(step).filter(isGate)) {
    const command =
      check.action && carryDecision(records.state, check.id, findDecisionAtCheck(records, check));
    if (command) return command;
  }

  return undefined;
}

function carryDecision(
  state: RunState,
  gate: string,
  inForce: RunDecision | undefined,
): EngineCommand | undefined {
  const last = state.decisions.get(gate);
  if (inForce === last) return undefined;
  if (!inForce?.origin) return record({ type: "decision_restored", gate });

  const { decision, digest, count, comment, implied } = inForce.event;
  const subjects = encodeSubjects(last, getDecisionSubjects(inForce));

  return record({
    type: "decision_carried",
    gate,
    decision,
    digest,
    count,
    comment,
    implied,
    origin: inForce.origin,
    ...subjects,
  });
}
