export const proofCodes = {
  /** The proof is missing, garbled or too large. */
  PROOF_UNREADABLE: "refused",
  /** This clone has no proof for the commit's files. Fetch `refs/proviso/proofs/*`, or have them approved. */
  PROOF_NOT_FOUND: "refused",
  /** No key in `--signers` signed the proof, for the namespace `proviso` or `proviso-proof`. */
  PROOF_NOT_SIGNED: "refused",
  /** The journal in the proof fails its audit. */
  PROOF_JOURNAL_BROKEN: "refused",
  /** The proof is of another plan than `--plan`. */
  PROOF_OTHER_PLAN: "refused",
  /** The proof is of another operation than `--operation`. */
  PROOF_OTHER_OPERATION: "refused",
  /** The operation does not rest on what approvers signed. */
  PROOF_NO_APPROVERS: "refused",
  /** Too few distinct signers in `--signers` approved, for the namespace `proviso`. */
  PROOF_NO_QUORUM: "refused",
  /** The gate has `exclude_authors`, and an approver wrote one of the commits, or their authors cannot be told. */
  PROOF_SIGNER_IS_AUTHOR: "refused",
  /** The proof's subjects are not those that the approvers signed. */
  PROOF_OTHER_SUBJECTS: "refused",
  /** A bound file was changed, removed or added, whatever `expires_on_change` says. */
  PROOF_FILES_DIFFER: "refused",
  /** A gate is not satisfied now or has expired, or the run was later rejected or cancelled. */
  PROOF_NOT_AUTHORIZED: "refused",
  /** The proof could not be written, or a gate binds its path. */
  PROOF_NOT_WRITTEN: "refused",
  /** The key given to `prove` cannot be read or used. */
  PROOF_KEY_UNREADABLE: "invalid",
  /** `--signers` is not an `allowed_signers` file, or lists no key. */
  PROOF_SIGNERS_INVALID: "invalid",
} as const;
