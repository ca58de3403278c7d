import { ProvisoError } from "../core/error.ts";
import { decisionNamespace } from "../journal/signed.ts";
import type { RunState } from "../journal/state.ts";
import { fingerprintOf } from "../signatures/key.ts";
import { type Signer, signerOf } from "../signatures/signers.ts";
import type { GateStep } from "../workflow/plan.ts";

export interface Approval {
  readonly gate: string;
  readonly decision: string;
  /** As the trusted list names the key. */
  readonly signer: string;
  readonly key: string;
  readonly at: string;
}

/**
 * The signatures that a gate's decision rests on. The fold has verified them against the pinned file,
 * which whoever made the plan chose. Here each key must be another approver of the trusted list.
 */
export function trustedApprovals(
  state: RunState,
  { id, gate }: GateStep,
  trusted: readonly Signer[],
  now: number,
): Approval[] {
  const refuse = (text: string): ProvisoError => new ProvisoError("PROOF_NO_QUORUM", `${id} ${text}.`);

  const people = new Set<number>();
  const approvals = (state.decisions.get(id)?.signatures ?? []).map(({ signer, event }) => {
    const key = fingerprintOf(signer.key);

    // A key is judged now: whoever holds an expired one can sign any date.
    const known = signerOf(trusted, signer.key, decisionNamespace, now);
    if (!known) throw refuse(`was signed by the key ${key}, which --signers does not list as an approver`);

    people.add(known.person);
    return { gate: id, decision: event.decision, signer: known.principal, key, at: event.at };
  });

  const quorum = Math.max(1, gate.approvers?.quorum ?? 1);
  if (people.size < quorum)
    throw refuse(`needs ${quorum} distinct signers of --signers, and has ${people.size}`);

  return approvals;
}
