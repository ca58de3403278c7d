import { ProvisoError } from "../core/error.ts";
import { decisionNamespace } from "../journal/signed-decisions.ts";
import type { RunState } from "../journal/state.ts";
import { computeFingerprint } from "../signatures/key.ts";
import { findSigner, type Signer } from "../signatures/signers.ts";
import type { GateStep } from "../workflow/plan.ts";

export interface Approval {
  readonly gate: string;
  readonly decision: string;
  /** The key's principal in the list of trusted signers. */
  readonly signer: string;
  readonly key: string;
  readonly at: string;
  readonly comment?: string;
}

/**
 * Checks that enough distinct people in the trusted list signed a gate's decision, and returns their
 * approvals. The fold has already verified the signatures, but only against the signers file that the
 * plan's author chose.
 */
export function listTrustedApprovals(
  state: RunState,
  { id, gate }: GateStep,
  trusted: readonly Signer[],
  now: number,
): Approval[] {
  const refuse = (text: string): ProvisoError => new ProvisoError("PROOF_NO_QUORUM", `${id} ${text}.`);

  const people = new Set<number>();
  const approvals = (state.decisions.get(id)?.signatures ?? []).map(({ signer, event }) => {
    const key = computeFingerprint(signer.key);

    // Expiry is checked against the present, because the holder of an expired key can sign any date.
    const known = findSigner(trusted, signer.key, decisionNamespace, now);
    if (!known) throw refuse(`was signed by the key ${key}, which --signers does not list as an approver`);

    people.add(known.person);
    return {
      gate: id,
      decision: event.decision,
      signer: known.principal,
      key,
      at: event.at,
      comment: event.comment,
    };
  });

  const quorum = Math.max(1, gate.approvers?.quorum ?? 1);
  if (people.size < quorum)
    throw refuse(`needs ${quorum} distinct signers of --signers, and has ${people.size}`);

  return approvals;
}
