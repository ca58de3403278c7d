// Adds up the signed decisions at a gate with `approvers` into the one decision that counts.
import type { Approvers } from "../workflow/plan.ts";
import { createDecision, setOwnDecision } from "./decisions.ts";
import type { EventOf } from "./events.ts";
import { verifyDecisionSigner } from "./signed-decisions.ts";
import type { RunDecision, RunState, Signature, SignatureTally } from "./state.ts";

export const emptyTally: SignatureTally = { assents: [], objections: [] };

/** Counts a decision at a gate with `approvers`. It is ignored unless a listed signer signed it. */
export function countDecision(
  state: RunState,
  { signers, quorum }: Approvers,
  event: EventOf<"decision">,
): void {
  const author = verifyDecisionSigner(state.plan.digest, signers, event);
  if ("fault" in author) return;

  const tally = addSignature(
    state.tallies.get(event.gate) ?? emptyTally,
    { signer: author.signer, event },
    quorum,
  );
  state.tallies.set(event.gate, tally);

  const current = tally.objections.at(-1) ?? findLatestQuorum(tally.assents, quorum);
  const before = state.ownDecisions.get(event.gate);
  setOwnDecision(state, event.gate, current?.event === before?.event ? before : current);
}

/** The signature that a decision was counted with, if it is its signer's latest. */
export function findSignature(state: RunState, event: EventOf<"decision">): Signature | undefined {
  const { assents, objections } = state.tallies.get(event.gate) ?? emptyTally;

  return [...assents, ...objections.flatMap(({ signatures }) => signatures)].find(
    (one) => one.event === event,
  );
}

function addSignature(before: SignatureTally, signature: Signature, quorum: number): SignatureTally {
  const { event } = signature;
  const isOthers = ({ signer }: Signature): boolean => signer.person !== signature.signer.person;
  const objections = before.objections.filter(({ signatures }) => signatures.every(isOthers));

  if (event.decision === "rejected" || event.decision === "changes_requested") {
    return { assents: [], objections: [...objections, createSignedDecision([signature])] };
  }

  const assents = [...before.assents.filter(isOthers), signature];
  const overcomes = event.decision === "approved" && listAgreeing(assents, signature).length >= quorum;

  return {
    assents,
    objections: overcomes ? objections.filter((no) => no.event.digest === event.digest) : objections,
  };
}

/**
 * The latest quorum. It uses the newest signatures that suffice, so an extra signature never makes it expire
 * sooner.
 */
function findLatestQuorum(assents: readonly Signature[], quorum: number): RunDecision | undefined {
  const last = assents.findLast((assent) => listAgreeing(assents, assent).length >= quorum);

  return last && createSignedDecision(listAgreeing(assents, last).slice(-quorum));
}

function listAgreeing(
  assents: readonly Signature[],
  { event: { decision, digest } }: Signature,
): Signature[] {
  return assents.filter(({ event }) => event.decision === decision && event.digest === digest);
}

function createSignedDecision(signatures: readonly Signature[]): RunDecision {
  const { event } = signatures.at(-1) as Signature;

  return createDecision(event, { signatures });
}
