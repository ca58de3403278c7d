// `proviso check-proof`: verifies a proof's signatures and journal, and compares its subjects with the files.

import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { type ErrorCode, messageOf, ProvisoError } from "../../core/error.ts";
import { getDecisionSubjects } from "../../journal/decisions.ts";
import type { RunState } from "../../journal/state.ts";
import { unseal } from "../../proofs/envelope.ts";
import { isOutOfSight } from "../../proofs/offline.ts";
import { type Approval, trustedApprovals } from "../../proofs/quorum.ts";
import { audited, journalIn, parseStatement, type Statement, subjectListOf } from "../../proofs/statement.ts";
import { computeFingerprint } from "../../signatures/key.ts";
import { maxSignersFileBytes, parseSigners, type Signer } from "../../signatures/signers.ts";
import { findProofBasis, type ProofBasis } from "./proof-basis.ts";

export interface CheckProofOptions {
  /** The path of an `allowed_signers` file. Nothing is trusted except this, `plan` and `operation`. */
  readonly signers: string;
  readonly plan?: string;
  readonly operation?: string;
  /** The folder that holds the files to compare with the proof. */
  readonly dir: string;
}

export type ProofView =
  ValidProof | { readonly valid: false; readonly code: ErrorCode; readonly reason: string };

export interface ValidProof {
  readonly valid: true;
  readonly operation: string;
  readonly run: string;
  readonly workflow: string;
  readonly plan: string;
  /** Whether the caller asked for this plan. */
  readonly plan_pinned: boolean;
  readonly gate: string;
  readonly subjects: number;
  readonly approvals: readonly Approval[];
  readonly prover: { readonly signer: string; readonly key: string };
  /** The gates whose outcome no approver signed. */
  readonly reported: readonly { readonly gate: string; readonly decision: string }[];
  /** The subjects that cannot be checked offline. */
  readonly unchecked: readonly string[];
}

export const maxProofBytes = 256 * 2 ** 20;

/** Verifies a proof without a store, a project or a network. An invalid proof is a result, not an error. */
export async function checkProof(file: string, options: CheckProofOptions): Promise<ProofView> {
  const trusted = await readSigners(options.signers);

  try {
    return await verifyProof(await readText(file, maxProofBytes, "PROOF_UNREADABLE"), trusted, options);
  } catch (error) {
    if (!(error instanceof ProvisoError)) throw error;

    return { valid: false, code: error.code, reason: error.message };
  }
}

async function verifyProof(
  text: string,
  trusted: readonly Signer[],
  options: CheckProofOptions,
): Promise<ValidProof> {
  const now = Date.now();
  const { payload, prover } = unseal(text, trusted, now);
  const statement = parseStatement(payload);
  const { operation, run, plan } = statement.predicate;

  const journal = audited(run, journalIn(statement));
  const { state } = journal;
  assertExpected(statement, state, options);

  const listApprovals = ({ gates }: ProofBasis): Approval[] =>
    gates.flatMap((step) => (step.gate.approvers ? trustedApprovals(state, step, trusted, now) : []));

  function admit(basis: ProofBasis): void {
    listApprovals(basis);
    assertSubjectsMatch(statement, basis);
  }

  const basis = await findProofBasis({ ...journal, operation, dir: options.dir, now, admit });

  return {
    valid: true,
    operation,
    run,
    workflow: state.plan.name,
    plan,
    plan_pinned: options.plan !== undefined,
    gate: basis.grantor.id,
    subjects: statement.subject.length,
    approvals: listApprovals(basis),
    prover: { signer: prover.principal, key: computeFingerprint(prover.key) },
    ...listUnsigned(state, basis),
  };
}

function assertExpected({ predicate }: Statement, { plan }: RunState, wanted: CheckProofOptions): void {
  for (const digest of [predicate.plan, wanted.plan ?? plan.digest]) {
    if (digest !== plan.digest) {
      throw new ProvisoError("PROOF_OTHER_PLAN", `The run's plan is ${plan.digest}, not ${digest}.`);
    }
  }

  if (wanted.operation !== undefined && wanted.operation !== predicate.operation) {
    throw new ProvisoError(
      "PROOF_OTHER_OPERATION",
      `The proof is of ${predicate.operation}, not of ${wanted.operation}.`,
    );
  }
}

function assertSubjectsMatch({ subject }: Statement, { anchor, approved }: ProofBasis): void {
  if (isDeepStrictEqual(subject, subjectListOf(approved))) return;

  throw new ProvisoError(
    "PROOF_OTHER_SUBJECTS",
    `The proof's subjects are not those that the approvers of ${anchor.id} signed.`,
  );
}

function listUnsigned(state: RunState, { gates }: ProofBasis): Pick<ValidProof, "reported" | "unchecked"> {
  const decisions = gates.flatMap(({ id }) => state.decisions.get(id) ?? []);
  const keys = new Set(decisions.flatMap((decision) => Object.keys(getDecisionSubjects(decision))));

  return {
    reported: decisions
      .filter(({ event }) => !state.plan.byId.get(event.gate)?.gate?.approvers)
      .map(({ event }) => ({ gate: event.gate, decision: event.check ? "passed" : event.decision })),
    unchecked: [...keys].filter((key) => isOutOfSight(state.plan, key)).sort(),
  };
}

async function readSigners(file: string): Promise<readonly Signer[]> {
  const parsed = parseSigners(await readText(file, maxSignersFileBytes, "PROOF_SIGNERS_INVALID"));
  if ("fault" in parsed) {
    throw new ProvisoError("PROOF_SIGNERS_INVALID", `${file} is no allowed_signers file.`, [
      { message: parsed.fault, file, line: parsed.line },
    ]);
  }
  if (parsed.signers.length > 0) return parsed.signers;

  throw new ProvisoError("PROOF_SIGNERS_INVALID", `${file} lists no key. Add a line for each approver.`);
}

async function readText(file: string, end: number, code: ErrorCode): Promise<string> {
  const unreadable = (error: unknown): never => {
    throw new ProvisoError(code, `${file} cannot be read: ${messageOf(error)}`);
  };

  // A pipe reports no size, so the read is limited as well.
  const { size } = await stat(file).catch(unreadable);
  const bytes = Buffer.concat(
    size > end ? [] : await createReadStream(file, { end }).toArray().catch(unreadable),
  );
  if (Math.max(size, bytes.length) > end)
    throw new ProvisoError(code, `${file} is over the limit of ${end / 2 ** 20} MiB.`);

  return new TextDecoder().decode(bytes);
}
