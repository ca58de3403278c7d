import { type Actor, kindOfActor } from "../../core/actor.ts";
import type { Digest } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import type { DecisionKind } from "../../gates/gate.ts";
import { objectionAt } from "../../journal/decisions.ts";
import type { RunState } from "../../journal/state.ts";
import type { Bound } from "../../subjects/bound.ts";
import type { GateStep } from "../../workflow/plan.ts";
import { describeMissing } from "./explain.ts";

/** A decision that someone wants to record. */
export interface Ruling {
  readonly gate: GateStep;
  readonly decision: DecisionKind;
  readonly actor: Actor;
  readonly comment: string | undefined;
  /** The digest that they looked at. */
  readonly expect: Digest | undefined;
  readonly bound: Bound;
}

type Rule = (state: RunState, ruling: Ruling) => ProvisoError | undefined;

const commands: Readonly<Record<DecisionKind, string>> = {
  approved: "approve",
  rejected: "reject",
  changes_requested: "request-changes",
  waived: "waive",
};

const runIsNotCancelled: Rule = ({ run, status }) =>
  status === "cancelled"
    ? new ProvisoError("RUN_CANCELLED", `Run ${run} was cancelled. Start a new one with \`proviso run\`.`)
    : undefined;

const checkDecidesItself: Rule = (_, { gate, decision }) =>
  gate.action && (decision === "approved" || decision === "changes_requested")
    ? new ProvisoError(
        "GATE_IS_A_CHECK",
        `${gate.id} is a check, which only its own run can pass. Run it again with \`proviso resume\`, ` +
          `or let a person \`proviso waive ${gate.id} -m "REASON"\` or \`proviso reject ${gate.id}\`.`,
      )
    : undefined;

const actorMayDecide: Rule = (state, { gate, decision, actor }) => {
  const kind = kindOfActor(actor);
  const last = state.decisions.get(gate.id)?.event.actor;
  const overrules = objectionAt(state, gate.id)?.kind === "rejected" && last && kindOfActor(last) === "human";
  if (kind === "human" || (gate.gate.actors.includes(kind) && !overrules)) return undefined;

  const rule = gate.gate.actors.includes(kind) ? `, since ${last} rejected it` : "";

  return new ProvisoError(
    "GATE_ACTOR_NOT_PERMITTED",
    `${actor} may not decide ${gate.id}${rule}. Ask a person to run ` +
      `\`proviso ${commands[decision]} ${gate.id} --run ${state.run}\` in a terminal of their own.`,
  );
};

const waiverSaysWhy: Rule = (_, { gate, decision, comment }) =>
  decision === "waived" && !comment
    ? new ProvisoError(
        "COMMENT_REQUIRED",
        `A waiver needs a reason: \`proviso waive ${gate.id} -m "REASON"\`.`,
      )
    : undefined;

const subjectsExist: Rule = (_, { gate, bound }) =>
  bound.missing.length > 0
    ? new ProvisoError(
        "GATE_SUBJECTS_MISSING",
        `${gate.id} cannot be decided: ${describeMissing(bound.missing)}. Put that right, then decide again.`,
      )
    : undefined;

const digestIsTheOneSeen: Rule = (_, { gate, bound, expect }) =>
  expect !== undefined && expect !== bound.digest && `sha256:${expect}` !== bound.digest
    ? new ProvisoError(
        "GATE_DIGEST_MISMATCH",
        `What ${gate.id} binds has changed since it was looked at, so nothing was recorded. ` +
          `Look again with \`proviso diff ${gate.id}\`.`,
      )
    : undefined;

const rules = [
  runIsNotCancelled,
  checkDecidesItself,
  actorMayDecide,
  waiverSaysWhy,
  subjectsExist,
  digestIsTheOneSeen,
];

export function refusalOfRuling(state: RunState, ruling: Ruling): ProvisoError | undefined {
  for (const rule of rules) {
    const refusal = rule(state, ruling);
    if (refusal) return refusal;
  }

  return undefined;
}

/** The same decision again adds nothing, unless the run has acted on it and since asked for a new one. */
export function isRepeat(state: RunState, { gate, decision, actor, comment, bound }: Ruling): boolean {
  const last = state.decisions.get(gate.id);
  if (!last) return false;

  const { event } = last;
  const same =
    event.decision === decision &&
    event.digest === bound.digest &&
    event.actor === actor &&
    event.comment === comment;
  const askedAgain = (last.used || last.fired.size > 0) && waitsAt(state, gate.id);

  return same && !askedAgain;
}

export function waitsAt(state: RunState, gate: string): boolean {
  return state.stop?.waiting?.some((entry) => entry.step === gate && entry.for === "decision") ?? false;
}
