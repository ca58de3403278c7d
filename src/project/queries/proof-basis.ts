// Decides, from a run's journal and the files alone, whether signed approvals authorize an operation. `prove`
// and `check-proof` both use it, so they cannot disagree.

import type { Subjects } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { getOwn } from "../../core/json.ts";
import { formatList } from "../../core/words.ts";
import { listChangedKeys } from "../../gates/drift.ts";
import { SubjectSet } from "../../gates/subject-set.ts";
import { findObjection, getDecisionSubjects } from "../../journal/decisions.ts";
import { foldRun } from "../../journal/fold.ts";
import type { RunState } from "../../journal/state.ts";
import { buildOfflineProject, createOfflineResolver } from "../../proofs/offline.ts";
import type { ProvedRun } from "../../proofs/statement.ts";
import { selectCoveredSubjects } from "../../rules/decision-in-force.ts";
import { describeDrift, describeMissing, joinClauses } from "../../rules/explain.ts";
import { explainRefusal } from "../../rules/explain-refusal.ts";
import { evaluateResolvedGates } from "../../rules/gate-evaluations.ts";
import { judgePermission, listGatesToJudge } from "../../rules/permission.ts";
import type { FileSnapshot } from "../../subjects/files.ts";
import { openJudgedCommit } from "../../subjects/judged-commit.ts";
import { keyToPath, pathToKey } from "../../subjects/keys.ts";
import { restrictToPortable } from "../../subjects/snapshot/portable.ts";
import { createUncachedSnapshot } from "../../subjects/snapshot/working-tree.ts";
import type { GateStep } from "../../workflow/plan.ts";
import { collectWithDependencies, isBlocking, listGrantingGates } from "../../workflow/structure.ts";

/**
 * The basis of a proof: a gate that grants the operation, and the approvers' signatures on all that it binds.
 */
export interface ProofBasis {
  readonly grantor: GateStep;
  /** The gate with `approvers`. It is the granting gate, or one that it depends on. */
  readonly anchor: GateStep;
  /** The granting gate, and every gate that can block it. */
  readonly gates: readonly GateStep[];
  readonly approved: Subjects;
}

export interface ProofRequest extends ProvedRun {
  readonly operation: string;
  readonly dir: string;
  /** Reads the files that git tracks from this commit, not from `dir`. */
  readonly rev?: string;
  readonly now: number;
  /** Throws unless the caller trusts this basis. No file is read before it returns. */
  readonly admit?: (basis: ProofBasis) => void;
}

/** Returns the first basis that passes every check. If none does, it throws the first failure. */
export async function findProofBasis(request: ProofRequest): Promise<ProofBasis> {
  const { state, operation, dir, rev } = request;
  if (state.status === "cancelled") throw createNotAuthorizedError(`Run ${state.run} was cancelled`);

  const files = { snapshot: () => createUncachedSnapshot(dir, restrictToPortable), close: () => {} };
  const judged =
    rev === undefined
      ? files
      : await openJudgedCommit({ dir, files }, state, { rev, operation, through: restrictToPortable });

  return selectBasis(request, judged.snapshot()).finally(() => judged.close());
}

async function selectBasis(request: ProofRequest, snapshot: FileSnapshot): Promise<ProofBasis> {
  const { state, operation } = request;
  let refusal: ProvisoError | undefined;

  for (const basis of listCandidates(state, operation)) {
    try {
      assertApproved(state, basis);
      request.admit?.(basis);
      await assertFilesAsSigned(request, basis, snapshot);
      await assertSubjectsSigned(request, basis, snapshot);
      await assertPermitted(request, basis, snapshot);

      return basis;
    } catch (error) {
      if (!(error instanceof ProvisoError)) throw error;
      refusal ??= error;
    }
  }

  throw (
    refusal ??
    new ProvisoError(
      "PROOF_NO_APPROVERS",
      `No gate that grants ${operation} has approvers, or depends on a gate that has. A proof rests on their signatures.`,
    )
  );
}

function listCandidates(state: RunState, operation: string): ProofBasis[] {
  return listGrantingGates(state.plan, operation).flatMap((grantor) => {
    const gates = [...collectWithDependencies(state.plan, [grantor], isBlocking)];
    const anchors = grantor.gate.approvers ? [grantor] : gates.filter(({ gate }) => gate.approvers);

    return anchors.map((anchor) => ({ grantor, anchor, gates, approved: getDecidedSubjects(state, anchor) }));
  });
}

function assertApproved(state: RunState, { anchor: { id } }: ProofBasis): void {
  const decision = state.decisions.get(id)?.event.decision;
  if (decision === "approved") return;
  if (decision)
    throw createNotAuthorizedError(`${id} was ${findObjection(state, id)?.reason ?? "waived, not approved"}`);

  throw new ProvisoError(
    "PROOF_NO_QUORUM",
    `${id} has no quorum of approvals that were signed for this run, at their place in its journal.`,
  );
}

async function assertFilesAsSigned(
  { stored, state }: ProofRequest,
  { gates }: ProofBasis,
  snapshot: FileSnapshot,
): Promise<void> {
  for (const step of gates.filter(({ gate }) => gate.approvers)) {
    const signed = getDecidedSubjects(state, step);
    const bound = await createOfflineResolver(foldUntilSigned({ stored, state }, step), snapshot)(
      step,
      signed,
    );
    const { subjects, missing } = selectCoveredSubjects(state, state.decisions.get(step.id), bound);

    const changes = [
      describeDrift(listChangedKeys(signed, subjects), signed, subjects),
      describeMissing(missing),
      describeUnboundLinks(snapshot, subjects),
    ];
    if (changes.some(Boolean)) {
      throw new ProvisoError(
        "PROOF_FILES_DIFFER",
        `The files are not those that were approved at ${step.id}: ${changes.filter(Boolean).join(", ")}.`,
      );
    }
  }
}

/**
 * Names the subjects that are links to unbound files. A script loads its neighbours from its real location,
 * so the same bytes elsewhere are a different program.
 */
function describeUnboundLinks(snapshot: FileSnapshot, subjects: Subjects): string {
  const unbound = Object.keys(subjects).filter((key) => {
    const path = keyToPath(key);
    const real = path === undefined ? key : pathToKey(snapshot.realPath?.(path) ?? path);

    return getOwn(subjects, real) === undefined;
  });
  if (unbound.length === 0) return "";

  return `a link leads from ${formatList(unbound)} to a file that is not bound; bind that too, or use a copy`;
}

async function assertSubjectsSigned(
  journal: ProvedRun,
  { grantor, anchor, approved }: ProofBasis,
  snapshot: FileSnapshot,
): Promise<void> {
  if (grantor === anchor) return;

  const granted = await createOfflineResolver(foldUntilSigned(journal, anchor), snapshot)(grantor, approved);
  const covered = selectCoveredSubjects(journal.state, journal.state.decisions.get(anchor.id), granted);
  const isCovered = (key: string): boolean => covered.found.has(key) || !granted.found.has(key);
  const recorded = Object.entries(getDecidedSubjects(journal.state, grantor)).filter(([key]) =>
    isCovered(key),
  );

  const unsigned = [
    ...covered.missing.map(({ key }) => key),
    ...[covered.subjects, Object.fromEntries(recorded)].flatMap((bound) =>
      listChangedKeys(approved, bound).filter((key) => getOwn(bound, key) !== undefined),
    ),
  ];
  if (unsigned.length > 0) {
    throw new ProvisoError(
      "PROOF_NO_APPROVERS",
      `${grantor.id} binds ${formatList([...new Set(unsigned)])}, which the approvers of ${anchor.id} did not sign.`,
    );
  }
}

/** A proof holds no base to compare with, so a skip is taken as recorded. `prove` has checked that it held. */
const recordedSkip = { kind: "unmet", reason: "its condition was false" } as const;

/**
 * Gates that the granting gate does not depend on are taken as recorded, because no signature covers their
 * files.
 */
async function assertPermitted(
  { state, operation, now }: ProofRequest,
  { grantor }: ProofBasis,
  snapshot: FileSnapshot,
): Promise<void> {
  const resolver = createOfflineResolver(state, snapshot);
  const signed = collectWithDependencies(state.plan, [grantor]);
  const gateSubjects = [];

  for (const step of listGatesToJudge(state.plan, operation)) {
    const recorded = getDecidedSubjects(state, step);
    const bound = signed.has(step)
      ? await resolver(step, recorded)
      : new SubjectSet(new Map(Object.entries(recorded).map(([key, digest]) => [key, { digest }])));

    gateSubjects.push({ step, bound, condition: recordedSkip });
  }

  const records = { state, project: buildOfflineProject(state) };
  const evaluations = evaluateResolvedGates(records, gateSubjects, now);
  const permission = judgePermission(records, evaluations, { operation, grantor });
  if (!permission.allowed)
    throw createNotAuthorizedError(
      joinClauses(explainRefusal(state, evaluations, operation, permission.reasons)),
    );
}

/**
 * The run's state up to the first signature of a gate's quorum, which every signer has covered. Templates in
 * binds are rendered from this state, because anyone could have appended the later events.
 */
function foldUntilSigned({ stored, state }: ProvedRun, anchor: GateStep): RunState {
  const places = state.decisions.get(anchor.id)?.signatures.map(({ event }) => event.seq) ?? [];
  const rows = stored.rows.slice(0, Math.min(stored.rows.length, ...places));
  const head = { count: rows.length, hash: rows.at(-1)?.hash ?? "" };

  return foldRun(state.run, { rows, head }, state.plan) as RunState;
}

function getDecidedSubjects(state: RunState, { id }: GateStep): Subjects {
  const decision = state.decisions.get(id);

  return decision ? getDecisionSubjects(decision) : {};
}

function createNotAuthorizedError(reason: string): ProvisoError {
  return new ProvisoError("PROOF_NOT_AUTHORIZED", `${reason}.`);
}
