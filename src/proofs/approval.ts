// An approval is a proof that needs no envelope. Its journal ends in a signed decision, whose `prev` covers every
// earlier event. So git's hook, which holds no key, can make one.

import { ProvisoError } from "../core/error.ts";
import type { EventOf } from "../journal/events.ts";
import { decisionNamespace, verifyDecisionSigner } from "../journal/signed-decisions.ts";
import { listGatesToJudge } from "../rules/permission.ts";
import { findSigner, type Signer } from "../signatures/signers.ts";
import { auditAndFold, type ProvedRun, type Statement } from "./statement.ts";

/** The journal up to the last signature that the operation rests on. */
export function cutAtLastSignature(journal: ProvedRun, operation: string): ProvedRun {
  const { stored, state } = journal;
  const places = listGatesToJudge(state.plan, operation).flatMap(
    ({ id }) => state.decisions.get(id)?.signatures.map(({ event }) => event.seq) ?? [],
  );
  const rows = stored.rows.slice(0, Math.max(0, ...places));
  const last = rows.at(-1);

  return last ? auditAndFold(state.run, { rows, head: { count: rows.length, hash: last.hash } }) : journal;
}

/** The trusted signer of the statement's last event. The journal's audit then ties the other events to it. */
export function findLastSigner({ predicate }: Statement, trusted: readonly Signer[], now: number): Signer {
  const last = predicate.events.at(-1) as EventOf<"decision"> | undefined;
  const found = last?.type === "decision" ? verifyUntrusted(predicate.plan, trusted, last) : undefined;
  const signer = found && "signer" in found && findSigner(trusted, found.signer.key, decisionNamespace, now);
  if (signer) return signer;

  const cause = found && "fault" in found ? `: ${found.fault}` : "";
  throw new ProvisoError(
    "PROOF_NOT_SIGNED",
    `The approval does not end in a decision by a trusted signer${cause}.`,
  );
}

/** Nothing has vouched for the event yet, so its members may be of any type. */
function verifyUntrusted(
  ...args: Parameters<typeof verifyDecisionSigner>
): ReturnType<typeof verifyDecisionSigner> {
  try {
    return verifyDecisionSigner(...args);
  } catch {
    return { fault: "it is garbled" };
  }
}
