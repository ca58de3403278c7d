// Evaluates a run's gates: finds the decision in force at each, and compares it with the current subjects.

import type { Subjects } from "../core/digest.ts";
import { evaluateGates } from "../gates/evaluate.ts";
import type { Decision, Gate, GateState, GateStatus } from "../gates/gate.ts";
import type { SubjectSet } from "../gates/subject-set.ts";
import { asObjection, getDecisionRef, getDecisionSubjects, getFirstSeq } from "../journal/decisions.ts";
import { findOutdatedSteps } from "../journal/plain-steps.ts";
import { type RunDecision, type RunState, stepState } from "../journal/state.ts";
import type { GateStep } from "../workflow/plan.ts";
import { isRerunnable } from "../workflow/structure.ts";
import type { ConditionResult } from "./conditions.ts";
import { findMissedDeadline } from "./deadline.ts";
import {
  findDecisionInForce,
  findWithdrawal,
  selectCoveredSubjects,
  type Withdrawal,
} from "./decision-in-force.ts";
import { type Expiry, findDecisionExpiry } from "./expiry.ts";
import type { Records } from "./records.ts";
import { computeQuorumProgress, type QuorumProgress } from "./signatures.ts";
import { isSpent } from "./targets.ts";

/** Why an approval or a pass is stale, besides a change of its subjects. */
export type StaleCause =
  | Expiry
  | Withdrawal
  /** The check ran after a plain step that is out of date, or that has run again since. */
  | { readonly kind: "outdated"; readonly step: string | undefined };

/** A gate of a run, judged against its subjects as they are now. */
export interface GateEvaluation extends GateStatus {
  readonly step: GateStep;
  readonly bound: SubjectSet;
  /** The decision in force. It may come from another run, or from earlier in this one. */
  readonly decision: RunDecision | undefined;
  /** The decision is an earlier pass of a check that has since run on other subjects. */
  readonly isEarlierPass: boolean;
  /** An effect of this gate needs a newer approval than this. */
  readonly isSpent: boolean;
  /** Its state if the gates that it depends on are ignored. */
  readonly ownState: Exclude<GateState, "blocked_upstream">;
  readonly staleCause: StaleCause | undefined;
  /** Set if its step was skipped: what the condition gives now. The skip holds only while that is `unmet`. */
  readonly condition: ConditionResult | undefined;
  /** The time of its `deadline`, if that has passed unanswered. */
  readonly missedDeadline: number | undefined;
  /** Set if it has `approvers`. */
  readonly quorumProgress: QuorumProgress | undefined;
  /** Its missing subjects are on another runner, and may be unchanged. */
  readonly unseen?: true;
}

export type GateEvaluations = ReadonlyMap<string, GateEvaluation>;

/** Gates with their current subjects and, for one that was skipped, what its condition gives now. */
export type ResolvedGates = readonly {
  readonly step: GateStep;
  readonly bound: SubjectSet;
  readonly condition?: ConditionResult;
}[];

type Judged = Pick<GateEvaluation, "step" | "bound" | "decision" | "staleCause" | "condition">;

/** `resolved` must include the dependencies of its gates. Otherwise only `ownState` is meaningful. */
export function evaluateResolvedGates(
  records: Records,
  resolved: ResolvedGates,
  now: number,
): GateEvaluations {
  const { state } = records;
  const seen = new Set(resolved.map(({ step }) => step.id));

  const judged = resolved.map(({ step, bound, condition: current }): Judged => {
    const decision = findDecisionInForce(records, step, bound);
    const staleCause = decision && findStaleCause(records, step, decision, now);
    const condition = stepState(state, step.id).skip && current;

    return { step, bound, decision, staleCause, condition };
  });
  const statuses = evaluateGates({
    gates: judged.map((gate) => toCoreGate(state, gate, seen)),
    decisions: judged.flatMap(toCoreDecisions),
    current: Object.fromEntries(judged.map((gate) => [gate.step.id, selectCurrentSubjects(state, gate)])),
  });

  return new Map(
    judged.map((gate): [string, GateEvaluation] => {
      const { step, bound, decision } = gate;
      const status = statuses.get(step.id) as GateStatus;
      const isApproval = decision?.event.decision === "approved";

      return [
        step.id,
        {
          ...status,
          ...gate,
          ownState: status.state === "blocked_upstream" ? findOwnState(gate) : status.state,
          missedDeadline: findMissedDeadline(state, step, now),
          isEarlierPass:
            !isSkipped(gate) &&
            Boolean(decision?.event.check) &&
            decision !== state.ownDecisions.get(step.id),
          isSpent:
            isApproval && isSpent(records, step, getDecisionRef(state, decision), getFirstSeq(decision)),
          quorumProgress: computeQuorumProgress(records, step, bound, now),
        },
      ];
    }),
  );
}

export function getEvaluation(evaluations: GateEvaluations, id: string): GateEvaluation {
  const evaluation = evaluations.get(id);
  if (!evaluation) throw new TypeError(`The gate ${id} was not looked at`);

  return evaluation;
}

/**
 * The root causes that keep the gates in `ids` from holding: the blocking gates that no other gate blocks.
 */
export function findRootCauses(
  evaluations: GateEvaluations,
  ids: readonly string[],
): readonly GateEvaluation[] {
  const reached = new Set(ids);
  const roots: GateEvaluation[] = [];

  for (const id of reached) {
    const evaluation = getEvaluation(evaluations, id);
    if (evaluation.blockedBy.length === 0) roots.push(evaluation);
    for (const blocker of evaluation.blockedBy) reached.add(blocker);
  }

  return roots;
}

function findStaleCause(
  records: Records,
  step: GateStep,
  decision: RunDecision,
  now: number,
): StaleCause | undefined {
  const { state } = records;
  const { event } = decision;

  if (event.check && event.decision === "approved" && isRerunnable(step)) {
    const [outdated] = findOutdatedSteps(state, step.position);
    if (outdated || event.seq < stepState(state, step.id).voidedAt)
      return { kind: "outdated", step: outdated?.id };
  }

  return findWithdrawal(records, step, decision) ?? findDecisionExpiry(step.gate, decision, now);
}

function selectCurrentSubjects(state: RunState, { step, bound, decision }: Judged): Subjects {
  if (!decision) return bound.subjects;
  // An objection that was carried to a check applies to the run's inputs, so a change of subjects does not
  // affect it.
  if (step.action && decision.origin && asObjection(decision)) return getDecisionSubjects(decision);

  const covered = selectCoveredSubjects(state, decision, bound);

  return covered.equalsSubjects(getDecisionSubjects(decision), decision.event.count)
    ? getDecisionSubjects(decision)
    : covered.subjects;
}

/** A skip stands over whatever was decided before it, except someone's no. */
function isSkipped({ condition, decision }: Judged): boolean {
  return condition?.kind === "unmet" && !asObjection(decision);
}

function toCoreGate(state: RunState, judged: Judged, seen: ReadonlySet<string>): Gate {
  const { step, bound, decision, staleCause } = judged;
  const { id, gate } = step;
  const { missing, firstKey } = selectCoveredSubjects(state, decision, bound);

  return {
    id,
    level: gate.level,
    enforcement: gate.enforcement,
    // `evaluateGates` needs only one bound key. The empty key matches no subject, which makes any approval
    // stale.
    binds: [(!staleCause && missing.length === 0 && firstKey) || ""],
    dependsOn: gate.dependsOn.filter((dependency) => seen.has(dependency)),
    grants: gate.grants,
    expiresOnChange: gate.expiresOnChange,
    skipped: isSkipped(judged),
  };
}

function toCoreDecisions(judged: Judged): Decision[] {
  const { step, decision } = judged;

  return decision && !isSkipped(judged)
    ? [{ gate: step.id, decision: decision.event.decision, subjects: getDecisionSubjects(decision) }]
    : [];
}

function findOwnState(judged: Judged): GateEvaluation["ownState"] {
  const { decision } = judged;
  if (isSkipped(judged)) return "skipped";
  if (decision === undefined) return "pending";

  return decision.event.decision === "waived" ? "waived" : "satisfied";
}
