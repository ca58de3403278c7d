import { type Actor, kindOfActor } from "../../core/actor.ts";
import type { Digest } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import type { DecisionKind } from "../../gates/gate.ts";
import type { Signer } from "../../gates/ssh/signers.ts";
import { objectionAt } from "../../journal/decisions.ts";
import { noTally } from "../../journal/quorum.ts";
import type { RunState, Signature } from "../../journal/state.ts";
import type { Bound } from "../../subjects/bound.ts";
import type { GateStep } from "../../workflow/plan.ts";
import { lapseOf } from "./expiry.ts";
import { describeMissing } from "./explain.ts";
import { liveAssents } from "./signatures.ts";

/** A decision that someone wants to record. */
export interface Ruling {
  readonly gate: GateStep;
  readonly decision: DecisionKind;
  readonly actor: Actor;
  readonly comment: string | undefined;
  /** The digest that they looked at. */
  readonly expect: Digest | undefined;
  readonly bound: Bound;
  /** The file of the SSH key that is to sign it. */
  readonly key: string | undefined;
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
      `\`${commandFor(state, gate, decision)}\` in a terminal of their own.`,
  );
};

const keyGoesWithApprovers: Rule = (state, { gate, decision, key }) => {
  if (Boolean(gate.gate.approvers) === (key !== undefined)) return undefined;
  if (key !== undefined) {
    return new ProvisoError(
      "USAGE",
      `${gate.id} has no approvers, so no signature would be checked. Leave out --key.`,
    );
  }

  return new ProvisoError(
    "GATE_SIGNATURE_REQUIRED",
    `${gate.id} counts only signed decisions, so nothing was recorded. In the project's folder, run ` +
      `\`${commandFor(state, gate, decision)}${decision === "waived" ? ' -m "REASON"' : ""}\`, where FILE is your SSH key.`,
  );
};

function commandFor({ run }: RunState, { id, gate }: GateStep, decision: DecisionKind): string {
  return `proviso ${commands[decision]} ${id}${gate.approvers ? " --key FILE" : ""} --run ${run}`;
}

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
  keyGoesWithApprovers,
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

/** The same decision again adds nothing, unless it has lapsed, or the run has acted on it and asked anew. */
export function isRepeat(
  state: RunState,
  { gate, decision, actor, comment, bound }: Ruling,
  now: number,
): boolean {
  const last = state.decisions.get(gate.id);
  if (!last || lapseOf(gate.gate, last, now)) return false;

  const { event } = last;
  const same =
    event.decision === decision &&
    event.digest === bound.digest &&
    event.actor === actor &&
    event.comment === comment;
  const askedAgain = (last.used || last.fired.size > 0) && waitsAt(state, gate.id);

  return same && !askedAgain;
}

/** The same for a signed decision, which is compared with that signer's own latest. */
export function isSignedRepeat(state: RunState, ruling: Ruling, { person }: Signer, now: number): boolean {
  const { gate, decision, comment, bound } = ruling;
  const isSame = ({ signer, event }: Signature): boolean =>
    signer.person === person &&
    event.decision === decision &&
    event.digest === bound.digest &&
    event.comment === comment;

  const { assents, objections } = state.tallies.get(gate.id) ?? noTally;
  const objection = objections.at(-1);
  if (objection && assents.length === 0) {
    return objection.signatures.some(isSame) && !(objection.fired.size > 0 && waitsAt(state, gate.id));
  }

  // A later quorum on something else stands until it is displaced, which only signing again can do.
  const live = liveAssents(state, gate, bound, now);
  const standing = objection ? undefined : state.decisions.get(gate.id)?.event;
  const isQuorum =
    live.filter(({ event }) => event.decision === decision).length >= (gate.gate.approvers?.quorum ?? 1);
  const isDisplaced = standing && (standing.digest !== bound.digest || standing.decision !== decision);

  return live.some(isSame) && !(isQuorum && isDisplaced);
}

export function waitsAt(state: RunState, gate: string): boolean {
  return state.stop?.waiting?.some((entry) => entry.step === gate && entry.for === "decision") ?? false;
}
