// Counts the valid signatures at a gate with `approvers`.
import type { DecisionKind } from "../gates/gate.ts";
import type { SubjectSet } from "../gates/subject-set.ts";
import { emptyTally } from "../journal/quorum.ts";
import type { Signature } from "../journal/state.ts";
import type { GateStep } from "../workflow/plan.ts";
import { findLaterObjection, findRecorded } from "./decision-in-force.ts";
import { findExpiry } from "./expiry.ts";
import type { Records } from "./records.ts";
import { isSpent } from "./targets.ts";

/** A gate's progress towards a quorum on its current subjects. */
export interface QuorumProgress {
  readonly quorum: number;
  /** Whichever of the two has more signatures. */
  readonly towards: "approved" | "waived";
  readonly signedBy: readonly string[];
  readonly needed: number;
}

export function computeQuorumProgress(
  records: Records,
  step: GateStep,
  bound: SubjectSet,
  now: number,
): QuorumProgress | undefined {
  if (!step.gate.approvers) return undefined;

  const { quorum } = step.gate.approvers;
  const live = listValidSignatures(records, step, bound, now);
  const who = (kind: DecisionKind): string[] =>
    live.flatMap(({ signer, event }) => (event.decision === kind ? [signer.principal] : []));

  const towards = who("waived").length > who("approved").length ? "waived" : "approved";
  const signedBy = who(towards);

  return { quorum, towards, signedBy, needed: Math.max(0, quorum - signedBy.length) };
}

/**
 * The signed approvals and waivers of these subjects that have not expired, been withdrawn or been used up.
 */
export function listValidSignatures(
  records: Records,
  step: GateStep,
  bound: SubjectSet,
  now: number,
): readonly Signature[] {
  const { state } = records;
  const isFresh = ({ seq }: Signature["event"]): boolean => {
    const place = { run: state.run, event: seq };
    const recorded = findRecorded(records, step.id, place);

    return !isSpent(records, step, place, seq) && !(recorded && findLaterObjection(records, step, recorded));
  };

  return (state.tallies.get(step.id) ?? emptyTally).assents.filter(
    ({ event }) => event.digest === bound.digest && !findExpiry(step.gate, event.at, now) && isFresh(event),
  );
}

/** "1 more signature", or "2 signatures" while there is none. */
export function describeNeed({ needed, signedBy }: Pick<QuorumProgress, "needed" | "signedBy">): string {
  return `${needed} ${signedBy.length > 0 ? "more " : ""}signature${needed === 1 ? "" : "s"}`;
}
