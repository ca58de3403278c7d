// Applies a human gate's `deadline`. It only ever ends a wait, and never decides the gate.
import { type RunState, stepState } from "../journal/state.ts";
import type { GateStep } from "../workflow/plan.ts";

/** The time by which the gate must be answered, if the run has asked for that. */
export function findDeadline(state: RunState, { id, gate }: GateStep): number | undefined {
  const { askedAt } = stepState(state, id);

  return askedAt === undefined || gate.deadlineMs === undefined
    ? undefined
    : Date.parse(askedAt) + gate.deadlineMs;
}

/** That time, if it has passed. */
export function findMissedDeadline(state: RunState, step: GateStep, now: number): number | undefined {
  const deadline = findDeadline(state, step);

  return deadline !== undefined && now > deadline ? deadline : undefined;
}

export function describeMissedDeadline(deadline: number): string {
  return `its deadline passed unanswered at ${new Date(deadline).toISOString()}`;
}
