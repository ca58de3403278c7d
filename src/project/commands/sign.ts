// Signs a decision with a key on this machine, or takes a signature that a server's client made.
import { ProvisoError } from "../../core/error.ts";
import type { JournalWriter } from "../../engine/journal-writer.ts";
import {
  buildSignedMessage,
  decisionNamespace,
  type Signable,
  verifyDecisionSigner,
} from "../../journal/signed-decisions.ts";
import { signWithSsh } from "../../process/ssh-keygen.ts";
import type { DecisionRequest } from "../../rules/decision-checks.ts";
import type { Signer } from "../../signatures/signers.ts";
import type { Workspace } from "../workspace.ts";

/** A signature that is valid only for the event that follows `prev` and has the time `at`. */
export interface PlacedSignature {
  readonly signature: string;
  readonly at: string;
  readonly prev: string;
}

export interface DecisionSignature extends PlacedSignature {
  readonly signer: Signer;
}

type JournalEnd = Pick<JournalWriter, "state" | "head">;

/** Time enough to type a passphrase or touch a key. */
const maxSignatureAgeMs = 10 * 60_000;
/** Servers that share a store may have clocks that differ a little. */
const maxClockSkewMs = 60_000;

/** The decision as the journal's next event, with the members that a signature covers. */
export function placeDecision(
  { state, head }: JournalEnd,
  { gate, decision, comment, bound }: DecisionRequest,
  at = new Date().toISOString(),
): Signable & { readonly prev: string } {
  const position = { journal: state.run, seq: head.count + 1, prev: head.hash, at };

  return { ...position, gate: gate.id, decision, comment, subjects: bound.subjects };
}

/** Signs a decision as the journal's next event. Throws if the key is not one that the gate accepts. */
export async function signDecision(
  ws: Workspace,
  journal: JournalEnd,
  decisionRequest: DecisionRequest,
  key: string,
): Promise<DecisionSignature> {
  const claim = placeDecision(journal, decisionRequest);
  const message = buildSignedMessage(journal.state.plan.digest, claim);
  const signature = await signWithSsh({ key, message, namespace: decisionNamespace, env: ws.env });
  const signer = identifySigner(journal, decisionRequest, { ...claim, signature }, key);

  return { signature, signer, at: claim.at, prev: claim.prev };
}

/** Checks a signature that was made elsewhere. Throws `RUN_BUSY` if it must be made again. */
export function acceptSignature(
  journal: JournalEnd,
  decisionRequest: DecisionRequest,
  signed: PlacedSignature,
): DecisionSignature {
  const ageMs = Date.now() - Date.parse(signed.at);
  const isRecent = ageMs >= -maxClockSkewMs && ageMs <= maxSignatureAgeMs;

  if (signed.prev !== journal.head.hash || !isRecent) {
    const cause = isRecent ? `run ${journal.state.run} has moved on` : "it is not from the last ten minutes";
    throw new ProvisoError("RUN_BUSY", `The signature was not recorded, since ${cause}. Sign again.`);
  }

  const claim = { ...placeDecision(journal, decisionRequest, signed.at), signature: signed.signature };

  return { ...signed, signer: identifySigner(journal, decisionRequest, claim, "That key") };
}

function identifySigner(
  { state }: JournalEnd,
  { gate, bound, actor }: DecisionRequest,
  claim: Signable & { readonly signature: string },
  keyName: string,
): Signer {
  const found = verifyDecisionSigner(state.plan.digest, gate.gate.approvers?.signers ?? [], {
    ...claim,
    type: "decision",
    actor,
    digest: bound.foundDigest,
    count: bound.found.size,
  });
  if ("signer" in found) return found.signer;

  const refusal = `${keyName} may not decide ${gate.id}, so nothing was recorded: ${found.fault}.`;

  throw found.isAuthor
    ? new ProvisoError(
        "GATE_SIGNER_IS_AUTHOR",
        `${refusal} The gate excludes authors, so ask another approver.`,
      )
    : new ProvisoError(
        "GATE_SIGNER_NOT_LISTED",
        `${refusal} Use a key that the signers file listed when the run started.`,
      );
}
