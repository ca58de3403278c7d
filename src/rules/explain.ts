// Explains the state of gates in words.

import type { Subjects } from "../core/digest.ts";
import { formatList } from "../core/words.ts";
import { classifyChange } from "../gates/drift.ts";
import { isGatePassing } from "../gates/evaluate.ts";
import type { MissingSubject } from "../gates/subject-set.ts";
import { asObjection, describeDecider, getDecisionSubjects } from "../journal/decisions.ts";
import { type RunState, stepState } from "../journal/state.ts";
import { describeMissedDeadline } from "./deadline.ts";
import {
  type GateEvaluation,
  type GateEvaluations,
  getEvaluation,
  type StaleCause,
} from "./gate-evaluations.ts";
import { describeNeed } from "./signatures.ts";

/** One clause of an explanation. `depth` is its level of nesting. */
export interface Clause {
  readonly gate: string | null;
  readonly depth: number;
  readonly text: string;
}

const maxClauses = 50;

export function joinClauses(clauses: readonly Clause[]): string {
  return clauses.map(({ text }) => text).join("; ");
}

/** Explains the state of each gate, and then of the gates that block it. */
export function explainGates(
  state: RunState,
  evaluations: GateEvaluations,
  ids: readonly string[],
  depth = 0,
): Clause[] {
  const clauses: Clause[] = [];
  const told = new Set<string>();
  const untold = ids.map((id) => ({ id, depth })).reverse();

  for (let next = untold.pop(); next; next = untold.pop()) {
    if (told.has(next.id)) continue;
    told.add(next.id);

    const evaluation = getEvaluation(evaluations, next.id);
    const { blockedBy } = evaluation;
    const tell = (text: string): void => void clauses.push({ gate: next.id, depth: next.depth, text });

    // In a long chain only the first gates and the root causes are listed, since the reader can act on those.
    if (clauses.length < maxClauses || blockedBy.length === 0) {
      if (evaluation.state !== "blocked_upstream")
        tell(
          describeOwnState(state, evaluation) + describeSignatures(evaluation) + describeDeadline(evaluation),
        );
      if (blockedBy.length > 0) tell(`${next.id} is blocked by ${formatList(blockedBy)}`);
    }
    for (const id of blockedBy.toReversed()) untold.push({ id, depth: next.depth + 1 });
  }

  return clauses.slice(0, 2 * maxClauses);
}

/** "a.ts changed, b.ts added". */
export function describeDrift(
  keys: readonly string[],
  before: Subjects,
  after: Subjects,
  labels?: ReadonlyMap<string, string>,
): string {
  return formatList(keys.map((key) => `${labels?.get(key) ?? key} ${classifyChange(key, before, after)}`));
}

export function describeMissing(missing: readonly MissingSubject[]): string {
  return formatList(missing.map(({ key, label = key, reason }) => `${label} ${reason}`));
}

function describeOwnState(state: RunState, evaluation: GateEvaluation): string {
  const { id, action } = evaluation.step;
  const { decision, condition } = evaluation;
  const missing = describeMissing(evaluation.bound.missing);

  if (evaluation.ownState === "skipped")
    return `${id} was skipped (${condition?.reason}), and a skipped gate grants nothing`;
  if (condition && !decision) {
    const lapse = condition.kind === "met" ? "is needed now" : "its condition cannot be evaluated now";
    return `${id} was skipped, but ${lapse}: ${condition.reason}`;
  }

  if (!decision) {
    if (action) return `${id} has not run yet`;
    return missing ? `${id} cannot be decided: ${missing}` : `${id} has not been decided`;
  }

  const { comment, check } = decision.event;
  const actor = describeDecider(decision);
  if (isGatePassing(evaluation.ownState)) {
    if (evaluation.ownState === "waived")
      return `${id} was waived by ${actor} (${comment}), and a waiver grants nothing`;
    return check ? `${id} passed on these bytes` : `${id} was approved by ${actor} on these bytes`;
  }

  if (evaluation.ownState === "stale") {
    if (evaluation.unseen) return `${id} cannot be judged: ${missing}`;

    // A frame that its provider dropped is reported with the provider's reason, and not as removed.
    const told = new Set(evaluation.bound.missing.flatMap(({ key, label }) => (label ? [key] : [])));
    const untold = evaluation.changed.filter((key) => !told.has(key));
    const drifted = describeDrift(
      untold,
      getDecisionSubjects(decision),
      evaluation.bound.subjects,
      state.labels,
    );
    const what = [drifted, missing].filter(Boolean).join(", ");
    if (evaluation.staleCause) {
      const noun = check ? "pass" : decision.event.decision === "waived" ? "waiver" : "approval";
      return `${id} is stale: its ${noun} ${describeStaleCause(evaluation.staleCause)}${what && `, and ${what}`}`;
    }

    return check ? `${id} passed on other bytes: ${what}` : `${id} is stale: ${what}`;
  }

  const objection = asObjection(decision);

  return objection ? `${id} was ${objection.reason}` : `${id} failed: ${stepState(state, id).reason}`;
}

function describeStaleCause(cause: StaleCause): string {
  switch (cause.kind) {
    case "expired":
      return `expired at ${new Date(cause.since).toISOString()}`;
    case "postdated":
      return "is dated in the future";
    case "used":
      return `was used up by an effect of run ${cause.run}`;
    case "objected":
      return `was withdrawn by a later no in run ${cause.run}`;
    case "cancelled":
      return `was withdrawn when run ${cause.run} was cancelled`;
    case "outdated":
      return cause.step
        ? `rests on ${cause.step}, which is out of date`
        : "is older than a step that has run again";
  }
}

function describeDeadline({ ownState, missedDeadline }: GateEvaluation): string {
  return missedDeadline === undefined || isGatePassing(ownState)
    ? ""
    : `, and ${describeMissedDeadline(missedDeadline)}`;
}

function describeSignatures({ ownState, quorumProgress, decision }: GateEvaluation): string {
  if (!quorumProgress || isGatePassing(ownState)) return "";

  const signed =
    quorumProgress.signedBy.length > 0 ? ` (signed by ${formatList(quorumProgress.signedBy)})` : "";
  const need = quorumProgress.needed > 0 ? `, and needs ${describeNeed(quorumProgress)}${signed}` : "";

  return asObjection(decision)
    ? `${need}; that stands until the same signer decides again, or a new quorum approves other bytes`
    : need;
}
