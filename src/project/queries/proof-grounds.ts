// Decides, from a run's journal and the files alone, whether signed approvals authorize an operation. `prove`
// and `check-proof` both use it, so they cannot disagree.

import { resolve } from "node:path";
import type { Subjects } from "../../core/digest.ts";
import { ProvisoError } from "../../core/error.ts";
import { own } from "../../core/json.ts";
import { listed } from "../../core/words.ts";
import { changedKeys } from "../../gates/drift.ts";
import { Bound } from "../../gates/subject-set.ts";
import { objectionAt, subjectsOf } from "../../journal/decisions.ts";
import { foldRun } from "../../journal/fold.ts";
import type { RunState } from "../../journal/state.ts";
import { offlineProject, offlineSurvey } from "../../proofs/offline.ts";
import type { Told } from "../../proofs/statement.ts";
import { coveredBy } from "../../rules/decision-in-force.ts";
import { describeDrift, describeMissing, sentenceOf } from "../../rules/explain.ts";
import { explainRefusal } from "../../rules/explain-refusal.ts";
import { judgePermission, listGatesToJudge } from "../../rules/permission.ts";
import { standingsOf } from "../../rules/standings.ts";
import { realRoot } from "../../subjects/disk.ts";
import type { Look } from "../../subjects/files.ts";
import { keyOfPath, pathOfKey } from "../../subjects/keys.ts";
import { keyOf } from "../../subjects/paths.ts";
import { portable } from "../../subjects/portable.ts";
import { uncachedLook } from "../../subjects/working-tree.ts";
import type { GateStep } from "../../workflow/plan.ts";
import { grantorsOf, isBlocking, withUpstream } from "../../workflow/structure.ts";

/** Why an operation may be done: a gate grants it, and approvers signed everything that this gate binds. */
export interface Grounds {
  readonly grantor: GateStep;
  /** The gate with `approvers`. It is the granting gate, or one that it depends on. */
  readonly anchor: GateStep;
  /** The granting gate, and every gate that can block it. */
  readonly gates: readonly GateStep[];
  readonly approved: Subjects;
}

export interface Question extends Told {
  readonly operation: string;
  readonly dir: string;
  readonly now: number;
  /** Throws unless the caller trusts these grounds. No file is read before it returns. */
  readonly admit?: (grounds: Grounds) => void;
}

/** Returns the first grounds that pass every check. If none does, it throws the first failure. */
export async function groundsOf(question: Question): Promise<Grounds> {
  const { state, operation } = question;
  if (state.status === "cancelled") throw unauthorized(`Run ${state.run} was cancelled`);

  const look = uncachedLook(question.dir, portable);
  let refusal: ProvisoError | undefined;

  for (const grounds of candidatesFor(state, operation)) {
    try {
      demandApproval(state, grounds);
      question.admit?.(grounds);
      await demandSignedFiles(question, grounds, look);
      await demandCovered(question, grounds, look);
      await demandSatisfied(question, grounds, look);

      return grounds;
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

function candidatesFor(state: RunState, operation: string): Grounds[] {
  return grantorsOf(state.plan, operation).flatMap((grantor) => {
    const gates = [...withUpstream(state.plan, [grantor], isBlocking)];
    const anchors = grantor.gate.approvers ? [grantor] : gates.filter(({ gate }) => gate.approvers);

    return anchors.map((anchor) => ({ grantor, anchor, gates, approved: decided(state, anchor) }));
  });
}

function demandApproval(state: RunState, { anchor: { id } }: Grounds): void {
  const decision = state.decisions.get(id)?.event.decision;
  if (decision === "approved") return;
  if (decision) throw unauthorized(`${id} was ${objectionAt(state, id)?.reason ?? "waived, not approved"}`);

  throw new ProvisoError(
    "PROOF_NO_QUORUM",
    `${id} has no quorum of approvals that were signed for this run, at their place in its journal.`,
  );
}

async function demandSignedFiles(
  { stored, state, dir }: Question,
  { gates }: Grounds,
  look: Look,
): Promise<void> {
  for (const step of gates.filter(({ gate }) => gate.approvers)) {
    const signed = decided(state, step);
    const bound = await offlineSurvey(asSigned({ stored, state }, step), look)(step, signed);
    const { subjects, missing } = coveredBy(state, state.decisions.get(step.id), bound);

    const changes = [
      describeDrift(changedKeys(signed, subjects), signed, subjects),
      describeMissing(missing),
      describeStrays(dir, subjects),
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
function describeStrays(dir: string, subjects: Subjects): string {
  const root = realRoot(dir);

  const strays = Object.keys(subjects).filter((key) => {
    const path = pathOfKey(key);
    const real = path === undefined ? key : keyOfPath(keyOf(root, realRoot(resolve(root, path))));

    return own(subjects, real) === undefined;
  });
  if (strays.length === 0) return "";

  return `a link leads from ${listed(strays)} to a file that is not bound; bind that too, or use a copy`;
}

async function demandCovered(told: Told, { grantor, anchor, approved }: Grounds, look: Look): Promise<void> {
  if (grantor === anchor) return;

  const granted = await offlineSurvey(asSigned(told, anchor), look)(grantor, approved);
  const covered = coveredBy(told.state, told.state.decisions.get(anchor.id), granted);
  const isCovered = (key: string): boolean => covered.found.has(key) || !granted.found.has(key);
  const recorded = Object.entries(decided(told.state, grantor)).filter(([key]) => isCovered(key));

  const unsigned = [
    ...covered.missing.map(({ key }) => key),
    ...[covered.subjects, Object.fromEntries(recorded)].flatMap((bound) =>
      changedKeys(approved, bound).filter((key) => own(bound, key) !== undefined),
    ),
  ];
  if (unsigned.length > 0) {
    throw new ProvisoError(
      "PROOF_NO_APPROVERS",
      `${grantor.id} binds ${listed([...new Set(unsigned)])}, which the approvers of ${anchor.id} did not sign.`,
    );
  }
}

/**
 * Gates that the granting gate does not depend on are taken as recorded, because no signature covers their
 * files.
 */
async function demandSatisfied(
  { state, operation, now }: Question,
  { grantor }: Grounds,
  look: Look,
): Promise<void> {
  const survey = offlineSurvey(state, look);
  const signed = withUpstream(state.plan, [grantor]);
  const sighting = [];

  for (const step of listGatesToJudge(state.plan, operation)) {
    const recorded = decided(state, step);
    const bound = signed.has(step)
      ? await survey(step, recorded)
      : new Bound(new Map(Object.entries(recorded).map(([key, digest]) => [key, { digest }])));

    sighting.push({ step, bound });
  }

  const records = { state, project: offlineProject(state) };
  const standings = standingsOf(records, sighting, now);
  const permission = judgePermission(records, standings, { operation, grantor });
  if (!permission.allowed)
    throw unauthorized(sentenceOf(explainRefusal(state, standings, operation, permission.reasons)));
}

/**
 * The run's state up to the first signature of a gate's quorum, which every signer has covered. Templates in
 * binds are rendered from this state, because anyone could have appended the later events.
 */
function asSigned({ stored, state }: Told, anchor: GateStep): RunState {
  const places = state.decisions.get(anchor.id)?.signatures.map(({ event }) => event.seq) ?? [];
  const rows = stored.rows.slice(0, Math.min(stored.rows.length, ...places));
  const head = { count: rows.length, hash: rows.at(-1)?.hash ?? "" };

  return foldRun(state.run, { rows, head }, state.plan) as RunState;
}

function decided(state: RunState, { id }: GateStep): Subjects {
  const decision = state.decisions.get(id);

  return decision ? subjectsOf(decision) : {};
}

function unauthorized(reason: string): ProvisoError {
  return new ProvisoError("PROOF_NOT_AUTHORIZED", `${reason}.`);
}
