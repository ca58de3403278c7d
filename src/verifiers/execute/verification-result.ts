import { uuidV7 } from "../../core/uuid.ts";
import type { Verifier } from "../card/verifier.ts";
import type { Outcome, VerificationResult } from "../result.ts";

/**
 * Wraps an outcome as a result with a new id. There is no subject card, so the Verifier is named as the
 * subject.
 */
export function createVerificationResult({ ref }: Verifier, outcome: Outcome): VerificationResult {
  return { execution_id: uuidV7(Date.now()), verifier: ref, subject: ref, outcome };
}
