// Detects a decision that repeats the one in force, so that it is not recorded twice.
import { getDecisionRef, getFirstSeq } from "../journal/decisions.ts";
import { emptyTally } from "../journal/quorum.ts";
import { type RunState, type Signature, stepState } from "../journal/state.ts";
import type { Signer } from "../signatures/signers.ts";
import type { DecisionRequest } from "./decision-checks.ts";
import { findDecisionInForce, findWithdrawal } from "./decision-in-force.ts";
import { findDecisionExpiry } from "./expiry.ts";
import type { Records } from "./records.ts";
import { listValidSignatures } from "./signatures.ts";
import { isSpent } from "./targets.ts";

/**
 * Whether the decision adds nothing. It does add something if the earlier one no longer counts, or if the run
 * has acted on it and asks again.
 */
export function isRepeatedDecision(
  records: Records,
  { gate, decision, actor, comment, bound }: DecisionRequest,
  now: number,
): boolean {
  const { state } = records;
  if (stepState(state, gate.id).skip) return false;

  const last = findDecisionInForce(records, gate, bound);
  if (!last || last.origin || findDecisionExpiry(gate.gate, last, now) || findWithdrawal(records, gate, last))
    return false;
  if (decision === "approved" && isSpent(records, gate, getDecisionRef(state, last), getFirstSeq(last)))
    return false;

  const { event } = last;
  const same =
    event.decision === decision &&
    event.digest === bound.digest &&
    event.actor === actor &&
    event.comment === comment;
  const askedAgain = (last.used || last.fired.size > 0) && isWaitingAtGate(state, gate.id);

  return same && !askedAgain;
}

/** As `isRepeatedDecision`, for a signed decision. It is compared with the same signer's latest. */
export function isSignedRepeat(
  records: Records,
  request: DecisionRequest,
  { person }: Signer,
  now: number,
): boolean {
  const { state } = records;
  const { gate, decision, comment, bound } = request;
  if (stepState(state, gate.id).skip) return false;

  const isSame = ({ signer, event }: Signature): boolean =>
    signer.person === person &&
    event.decision === decision &&
    event.digest === bound.digest &&
    event.comment === comment;

  const { assents, objections } = state.tallies.get(gate.id) ?? emptyTally;
  const objection = objections.at(-1);
  if (objection && assents.length === 0) {
    return (
      objection.signatures.some(isSame) && !(objection.fired.size > 0 && isWaitingAtGate(state, gate.id))
    );
  }

  // If a later quorum decided something else, signing again is the only way to replace it, and so is no
  // repeat.
  const live = listValidSignatures(records, gate, bound, now);
  const current = objection ? undefined : state.decisions.get(gate.id)?.event;
  const isQuorum =
    live.filter(({ event }) => event.decision === decision).length >= (gate.gate.approvers?.quorum ?? 1);
  const isDisplaced = current && (current.digest !== bound.digest || current.decision !== decision);

  return live.some(isSame) && !(isQuorum && isDisplaced);
}

export function isWaitingAtGate(state: RunState, gate: string): boolean {
  return state.stop?.waiting?.some((entry) => entry.step === gate && entry.for === "decision") ?? false;
}
