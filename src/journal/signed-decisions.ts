// Defines the message that an approver signs, and verifies the signature of a stored decision.
import { canonicalJson, computeJsonDigest, type Digest } from "../core/digest.ts";
import { isObject } from "../core/json.ts";
import { pae } from "../core/pae.ts";
import { toAuthorKey } from "../gates/authors.ts";
import { decisionKinds } from "../gates/gate.ts";
import { computeFingerprint } from "../signatures/key.ts";
import { verifySshSignature } from "../signatures/signature.ts";
import { findSigner, type Signer } from "../signatures/signers.ts";
import type { EventOf } from "./events.ts";

export const decisionNamespace = "proviso";

const decisionType = "application/vnd.proviso.decision+json";

type Decided = EventOf<"decision">;

export type Signable = Pick<
  Decided,
  "journal" | "gate" | "decision" | "subjects" | "comment" | "at" | "seq" | "prev"
>;

/** What an approver signs. `seq` and `prev` tie it to one place in one history, so it cannot be replayed. */
export function buildSignedMessage(plan: Digest, event: Signable): Buffer {
  const { journal: run, gate, decision, subjects, comment = null, at, seq, prev } = event;
  const body = canonicalJson({ plan, run, gate, decision, subjects, comment, at, seq, prev });

  return pae(decisionType, Buffer.from(body));
}

/** The listed signer who made the decision, or why there is none. */
export function verifyDecisionSigner(
  plan: Digest,
  signers: readonly Signer[],
  event: Decided,
): { readonly signer: Signer } | { readonly fault: string; readonly isAuthor?: true } {
  if (typeof event.signature !== "string") return { fault: "it is not signed" };
  if (event.check !== undefined) return { fault: "it is marked as a check's" };
  if (!decisionKinds.includes(event.decision)) return { fault: "it is of no known kind" };
  if (!isInFull(event)) return { fault: "it does not hold its subjects in full" };

  const verified = verifySshSignature(event.signature, buildSignedMessage(plan, event), decisionNamespace);
  if ("fault" in verified) return verified;
  // Whether the device waits for a touch is a flag in the key's file, which an agent can edit.
  if (verified.untouched) return { fault: "the hardware key signed it without a touch" };

  const signer = findSigner(signers, verified.key, decisionNamespace, Date.parse(event.at));
  const isAssent = event.decision === "approved" || event.decision === "waived";
  if (signer && isAssent && Object.hasOwn(event.subjects, toAuthorKey(signer)))
    return { fault: `${signer.principal} wrote a commit of this branch`, isAuthor: true };

  return signer
    ? { signer }
    : {
        fault: `the key ${computeFingerprint(verified.key)} is not listed for ${decisionNamespace} at ${event.at}`,
      };
}

/**
 * Whether the decision stores all its subjects. The signature covers only `subjects`, so `digest` and `count`
 * must match them.
 */
function isInFull({ subjects, base, removed, digest, count }: Decided): boolean {
  if (base !== undefined || removed !== undefined || !isObject(subjects)) return false;

  return computeJsonDigest(subjects) === digest && Object.keys(subjects).length === count;
}
