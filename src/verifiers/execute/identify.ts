import { uuidV7 } from "../../core/uuid.ts";
import type { Verifier } from "../card/verifier.ts";
import type { Outcome, VerificationResult } from "../result.ts";

/** The result of an execution that names no subject card, so that the Verifier stands for it. */
export function resultOf({ ref }: Verifier, outcome: Outcome): VerificationResult {
  return { execution_id: uuidV7(Date.now()), verifier: ref, subject: ref, outcome };
}
