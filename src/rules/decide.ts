import { type Actor, kindOfActor } from "../core/actor.ts";
import type { Digest } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import type { DecisionKind } from "../gates/gate.ts";
import type { Bound } from "../gates/subject-set.ts";
import { beginningOf, referenceTo } from "../journal/decisions.ts";
import type { RecordedDecision } from "../journal/history.ts";
import { noTally } from "../journal/quorum.ts";
import type { RunState, Signature } from "../journal/state.ts";
import type { Signer } from "../signatures/signers.ts";
import type { GateStep } from "../workflow/plan.ts";
import {
  findDecisionInForce,
  findStandingNo,
  findWithdrawal,
  isByPerson,
  listDecisionsAt,
  listRelevantDecisions,
} from "./decision-in-force.ts";
import { lapseOf } from "./expiry.ts";
import { describeMissing } from "./explain.ts";
import type { Records } from "./records.ts";
import { liveAssents } from "./signatures.ts";
import { isSpent } from "./targets.ts";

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
  /** The gate binds the workflow's files, and they no longer give the run's plan. */
  readonly isPlanEdited: boolean;
  /** The last decision that they saw, as `findLastSeen` names it. */
  readonly seen: number;
}

type Rule = (records: Records, ruling: Ruling) => ProvisoError | undefined;

const commands: Readonly<Record<DecisionKind, string>> = {
  approved: "approve",
  rejected: "reject",
  changes_requested: "request-changes",
  waived: "waive",
};

const runIsNotCancelled: Rule = ({ state: { run, status } }) =>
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

const actorMayDecide: Rule = (records, { gate, decision, actor, bound }) => {
  const { state } = records;
  const kind = kindOfActor(actor);
  if (kind === "human") return undefined;

  const objector = findHumanObjector(records, gate, bound);
  if (gate.gate.actors.includes(kind) && !objector) return undefined;

  const rule = gate.gate.actors.includes(kind) ? `, since ${objector} rejected it` : "";

  return new ProvisoError(
    "GATE_ACTOR_NOT_PERMITTED",
    `${actor} may not decide ${gate.id}${rule}. Ask a person to run ` +
      `\`${commandFor(state, gate, decision)}\` in a terminal of their own.`,
  );
};

/** After a request for changes, others may decide about other subjects. After a rejection in this run, they may not. */
function findHumanObjector(records: Records, gate: GateStep, bound: Bound): Actor | undefined {
  const own = records.state.ownDecisions.get(gate.id)?.event;
  if (own?.decision === "rejected" && kindOfActor(own.actor) === "human") return own.actor;

  const no = findStandingNo(records, gate, listRelevantDecisions(records, gate, bound));

  return no && isByPerson(no) ? no.actor : undefined;
}

const keyGoesWithApprovers: Rule = ({ state }, { gate, decision, key }) => {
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

const planIsTheOneShown: Rule = ({ state }, { gate, decision, isPlanEdited }) =>
  isPlanEdited && (decision === "approved" || decision === "waived")
    ? new ProvisoError(
        "PLAN_MISMATCH",
        `${gate.id} binds the workflow's files, which were edited after run ${state.run} began. The review would show the ` +
          "new workflow while the old one runs, so nothing was recorded. Start a new run with `proviso run`, and decide there.",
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
  planIsTheOneShown,
];

export function refusalOfRuling(records: Records, ruling: Ruling): ProvisoError | undefined {
  for (const rule of rules) {
    const refusal = rule(records, ruling);
    if (refusal) return refusal;
  }

  return undefined;
}

/** The decisions that someone who decides this gate now ought to have seen, oldest first. */
function listDecisionsToSee(records: Records, gate: GateStep, bound: Bound): readonly RecordedDecision[] {
  const relevant = new Set(listRelevantDecisions(records, gate, bound));

  return listDecisionsAt(records, gate.id).filter(
    (one) => one.run === records.state.run || relevant.has(one),
  );
}

/** Names the last of those, so that a later decision can say what it saw. 0 if there is none. */
export function findLastSeen(records: Records, gate: GateStep, bound: Bound): number {
  return listDecisionsToSee(records, gate, bound).at(-1)?.order ?? 0;
}

/** Refuses a decision if someone else decided after the one that it saw. Signers who agree do not conflict. */
export function findConflict(
  records: Records,
  { gate, bound, decision, seen }: Ruling,
): ProvisoError | undefined {
  const unseen = listDecisionsToSee(records, gate, bound).findLast(
    (other) => other.order > seen && !(gate.gate.approvers && other.decision === decision),
  );
  if (!unseen) return undefined;

  const where = unseen.run === records.state.run ? "" : ` in run ${unseen.run}`;
  const verb = unseen.decision === "changes_requested" ? "requested changes at" : unseen.decision;

  return new ProvisoError(
    "GATE_DECISION_CONFLICT",
    `${unseen.signer ?? unseen.actor} ${verb} ${gate.id}${where} at ${unseen.at}${unseen.comment ? ` (${unseen.comment})` : ""}, ` +
      "after you last looked, so your decision was not recorded. Look again, and decide again if you still want to.",
  );
}

/** The same decision again adds nothing, unless it has lapsed, or the run has acted on it and asked anew. */
export function isRepeat(
  records: Records,
  { gate, decision, actor, comment, bound }: Ruling,
  now: number,
): boolean {
  const { state } = records;
  const last = findDecisionInForce(records, gate, bound);
  if (!last || last.origin || lapseOf(gate.gate, last, now) || findWithdrawal(records, gate, last))
    return false;
  if (decision === "approved" && isSpent(records, gate, referenceTo(state, last), beginningOf(last)))
    return false;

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
export function isSignedRepeat(records: Records, ruling: Ruling, { person }: Signer, now: number): boolean {
  const { state } = records;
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
  const live = liveAssents(records, gate, bound, now);
  const standing = objection ? undefined : state.decisions.get(gate.id)?.event;
  const isQuorum =
    live.filter(({ event }) => event.decision === decision).length >= (gate.gate.approvers?.quorum ?? 1);
  const isDisplaced = standing && (standing.digest !== bound.digest || standing.decision !== decision);

  return live.some(isSame) && !(isQuorum && isDisplaced);
}

export function waitsAt(state: RunState, gate: string): boolean {
  return state.stop?.waiting?.some((entry) => entry.step === gate && entry.for === "decision") ?? false;
}
