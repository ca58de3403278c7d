// `proviso check-proof`: verifies a proof's signatures and journal, and compares its subjects with the files.

import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { type ErrorCode, errorMessage, ProvisoError } from "../../core/error.ts";
import { selectAuthors } from "../../gates/authors.ts";
import { listAuthors } from "../../git/authors.ts";
import { listProofRefs, proofRefPrefix, readStoredProof, type StoredProof } from "../../git/proof-refs.ts";
import { resolveCommit } from "../../git/resolve-commit.ts";
import { getDecisionSubjects } from "../../journal/decisions.ts";
import type { RunState } from "../../journal/state.ts";
import { findLastSigner } from "../../proofs/approval.ts";
import { verifyEnvelope } from "../../proofs/envelope.ts";
import { isUnavailableOffline } from "../../proofs/offline.ts";
import { type Approval, listTrustedApprovals } from "../../proofs/quorum.ts";
import {
  auditAndFold,
  extractJournal,
  listStatementSubjects,
  parseStatement,
  type Statement,
} from "../../proofs/statement.ts";
import { listGatesToJudge } from "../../rules/permission.ts";
import { computeFingerprint } from "../../signatures/key.ts";
import { maxSignersFileBytes, parseSigners, type Signer } from "../../signatures/signers.ts";
import { findProofBasis, type ProofBasis } from "./proof-basis.ts";

export interface CheckProofOptions extends ProofQuestion {
  /** The path of an `allowed_signers` file. Nothing is trusted except this, `plan` and `operation`. */
  readonly signers: string;
}

export interface ProofQuestion {
  readonly plan?: string;
  readonly operation?: string;
  /** The folder that holds the files to compare with the proof. */
  readonly dir: string;
  /** Compares this commit's files instead. */
  readonly rev?: string;
  /** The branch that `rev` will join, which tells who its authors are. */
  readonly base?: string;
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
  /** The git ref that it was found in. */
  readonly ref?: string;
}

export const maxProofBytes = 256 * 2 ** 20;

/**
 * Verifies a proof without a store, a project or a network. With no file, it looks for one in git's refs. An invalid
 * proof is a result, not an error.
 */
export async function checkProof(file: string | undefined, options: CheckProofOptions): Promise<ProofView> {
  const trusted = await readSigners(options.signers);
  if (file === undefined) return checkStoredProofs(trusted, options);

  const rev = options.rev && (await resolveCommit(options.dir, options.rev));

  return catchRefusal(async () => {
    const text = await readText(file, maxProofBytes, "PROOF_UNREADABLE");

    return verifyProof({ kind: "proof", text }, trusted, { ...options, rev });
  });
}

/** The newest of the commit's proofs that holds, or else why the newest does not. */
export async function checkStoredProofs(
  trusted: readonly Signer[],
  question: ProofQuestion,
): Promise<ProofView> {
  const { dir } = question;
  const rev = await resolveCommit(dir, question.rev ?? "HEAD");
  let refusal: ProofView | undefined;

  for (const ref of await listProofRefs(dir, rev)) {
    const view = await catchRefusal(async () =>
      verifyProof(await readStoredProof(dir, ref, maxProofBytes), trusted, { ...question, rev }),
    );
    if (view.valid) return { ...view, ref };
    refusal ??= view;
  }

  const reason =
    `There is no proof here for the files of commit ${rev.slice(0, 12)}. Have them approved and push again, or ` +
    `fetch the proofs with \`git fetch origin '${proofRefPrefix}*:${proofRefPrefix}*'\`.`;

  return refusal ?? { valid: false, code: "PROOF_NOT_FOUND", reason };
}

function catchRefusal(verify: () => Promise<ValidProof>): Promise<ProofView> {
  return verify().catch((error: unknown) => {
    if (!(error instanceof ProvisoError)) throw error;

    return { valid: false, code: error.code, reason: error.message };
  });
}

function openProof(
  { kind, text }: StoredProof,
  trusted: readonly Signer[],
  now: number,
): { statement: Statement; prover: Signer } {
  if (kind === "approval") {
    const statement = parseStatement(Buffer.from(text));
    return { statement, prover: findLastSigner(statement, trusted, now) };
  }

  const { payload, prover } = verifyEnvelope(text, trusted, now);
  return { statement: parseStatement(payload), prover };
}

async function verifyProof(
  proof: StoredProof,
  trusted: readonly Signer[],
  options: ProofQuestion,
): Promise<ValidProof> {
  const now = Date.now();
  const { statement, prover } = openProof(proof, trusted, now);
  const { operation, run, plan } = statement.predicate;

  const journal = auditAndFold(run, extractJournal(statement));
  const { state } = journal;
  assertExpected(statement, state, options);

  const listApprovals = ({ gates }: ProofBasis): Approval[] =>
    gates.flatMap((step) => (step.gate.approvers ? listTrustedApprovals(state, step, trusted, now) : []));

  function admit(basis: ProofBasis): void {
    if (proof.kind === "approval") assertApprovalsTravel(state, operation);
    listApprovals(basis);
    assertSubjectsMatch(statement, basis);
  }

  const basis = await findProofBasis({
    ...journal,
    operation,
    dir: options.dir,
    rev: options.rev,
    now,
    admit,
  });
  await assertNoAuthorApproved(state, basis, trusted, options);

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

function assertExpected({ predicate }: Statement, { plan }: RunState, wanted: ProofQuestion): void {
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

/** Anyone can cut a journal at a signature, so a plan must have asked for that to count. */
function assertApprovalsTravel({ plan }: RunState, operation: string): void {
  if (listGatesToJudge(plan, operation).some(({ gate }) => gate.approvers?.pushesProofs)) return;

  throw new ProvisoError(
    "PROOF_NOT_SIGNED",
    "This is a bare approval, and its plan has no push_proofs. Make a proof with `proviso prove`.",
  );
}

/** The signed subjects name the authors that the approver's clone showed. This asks the commits themselves. */
async function assertNoAuthorApproved(
  state: RunState,
  { gates }: ProofBasis,
  trusted: readonly Signer[],
  { dir, rev, base }: ProofQuestion,
): Promise<void> {
  const excluding = gates.filter(({ gate }) => gate.approvers?.excludesAuthors);
  if (rev === undefined || excluding.length === 0) return;

  const addresses = await listAuthors(dir, rev, base);
  if ("reason" in addresses)
    throw new ProvisoError("PROOF_SIGNER_IS_AUTHOR", `The commits' authors ${addresses.reason}.`);

  for (const { id, gate } of excluding) {
    const authors = [trusted, gate.approvers?.signers ?? []].flatMap((list) =>
      selectAuthors(list, addresses),
    );
    const keys = new Set(authors.map(({ key }) => computeFingerprint(key)));
    const own = state.decisions
      .get(id)
      ?.signatures.find(({ signer }) => keys.has(computeFingerprint(signer.key)));

    if (own) {
      throw new ProvisoError(
        "PROOF_SIGNER_IS_AUTHOR",
        `${id} excludes authors, and was signed by ${own.signer.principal}, who wrote one of the commits.`,
      );
    }
  }
}

function assertSubjectsMatch({ subject }: Statement, { anchor, approved }: ProofBasis): void {
  if (isDeepStrictEqual(subject, listStatementSubjects(approved))) return;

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
    unchecked: [...keys].filter((key) => isUnavailableOffline(state.plan, key)).sort(),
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
    throw new ProvisoError(code, `${file} cannot be read: ${errorMessage(error)}`);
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
