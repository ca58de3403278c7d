// Adds up the signed decisions at a gate with `approvers` into the one decision that counts.
import type { Approvers } from "../workflow/plan.ts";
import { createDecision, setOwnDecision } from "./decisions.ts";
import type { EventOf } from "./events.ts";
import { authorOf } from "./signed.ts";
import type { RunState, Signature, StandingDecision, Tally } from "./state.ts";

export const noTally: Tally = { assents: [], objections: [] };

/** Counts a decision at a gate with `approvers`. It is ignored unless a listed signer signed it. */
export function countDecision(
  state: RunState,
  { signers, quorum }: Approvers,
  event: EventOf<"decision">,
): void {
  const author = authorOf(state.plan.digest, signers, event);
  if ("fault" in author) return;

  const tally = tallyWith(state.tallies.get(event.gate) ?? noTally, { signer: author.signer, event }, quorum);
  state.tallies.set(event.gate, tally);

  const standing = tally.objections.at(-1) ?? latestQuorum(tally.assents, quorum);
  const before = state.ownDecisions.get(event.gate);
  setOwnDecision(state, event.gate, standing?.event === before?.event ? before : standing);
}

/** The signature that a decision was counted with, if it is its signer's latest. */
export function findSignature(state: RunState, event: EventOf<"decision">): Signature | undefined {
  const { assents, objections } = state.tallies.get(event.gate) ?? noTally;

  return [...assents, ...objections.flatMap(({ signatures }) => signatures)].find(
    (one) => one.event === event,
  );
}

function tallyWith(before: Tally, signature: Signature, quorum: number): Tally {
  const { event } = signature;
  const isOthers = ({ signer }: Signature): boolean => signer.person !== signature.signer.person;
  const objections = before.objections.filter(({ signatures }) => signatures.every(isOthers));

  if (event.decision === "rejected" || event.decision === "changes_requested") {
    return { assents: [], objections: [...objections, standingOn([signature])] };
  }

  const assents = [...before.assents.filter(isOthers), signature];
  const overcomes = event.decision === "approved" && agreeing(assents, signature).length >= quorum;

  return {
    assents,
    objections: overcomes ? objections.filter((no) => no.event.digest === event.digest) : objections,
  };
}

/**
 * The latest quorum. It uses the newest signatures that suffice, so an extra signature never makes it expire
 * sooner.
 */
function latestQuorum(assents: readonly Signature[], quorum: number): StandingDecision | undefined {
  const last = assents.findLast((assent) => agreeing(assents, assent).length >= quorum);

  return last && standingOn(agreeing(assents, last).slice(-quorum));
}

function agreeing(assents: readonly Signature[], { event: { decision, digest } }: Signature): Signature[] {
  return assents.filter(({ event }) => event.decision === decision && event.digest === digest);
}

function standingOn(signatures: readonly Signature[]): StandingDecision {
  const { event } = signatures.at(-1) as Signature;

  return createDecision(event, { signatures });
}
