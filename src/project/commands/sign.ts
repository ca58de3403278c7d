import { ProvisoError } from "../../core/error.ts";
import type { JournalWriter } from "../../engine/ledger.ts";
import {
  buildSignedMessage,
  decisionNamespace,
  verifyDecisionSigner,
} from "../../journal/signed-decisions.ts";
import { signWithSsh } from "../../process/ssh-keygen.ts";
import type { DecisionRequest } from "../../rules/decision-checks.ts";
import type { Signer } from "../../signatures/signers.ts";
import type { Workspace } from "../workspace.ts";

/** A signature that is valid only for the event that follows `prev` and has the time `at`. */
export interface DecisionSignature {
  readonly signature: string;
  readonly signer: Signer;
  readonly at: string;
  readonly prev: string;
}

/** Signs a decision as the journal's next event. Throws if the key is not one that the gate accepts. */
export async function signDecision(
  ws: Workspace,
  writer: JournalWriter,
  ruling: DecisionRequest,
  key: string,
): Promise<DecisionSignature> {
  const { gate, decision, comment, bound, actor } = ruling;
  const { run, plan } = writer.state;
  const position = {
    journal: run,
    seq: writer.head.count + 1,
    prev: writer.head.hash,
    at: new Date().toISOString(),
  };
  const claim = { ...position, gate: gate.id, decision, comment, subjects: bound.subjects };

  const message = buildSignedMessage(plan.digest, claim);
  const signature = await signWithSsh({ key, message, namespace: decisionNamespace, env: ws.env });

  const author = verifyDecisionSigner(plan.digest, gate.gate.approvers?.signers ?? [], {
    ...claim,
    type: "decision",
    actor,
    digest: bound.foundDigest,
    count: bound.found.size,
    signature,
  });
  if ("signer" in author) return { signature, signer: author.signer, at: position.at, prev: position.prev };

  throw new ProvisoError(
    "GATE_SIGNER_NOT_LISTED",
    `${key} may not decide ${gate.id}, so nothing was recorded: ${author.fault}. ` +
      "Use a key that the signers file listed when the run started.",
  );
}
