// Builds the journal fact for a decision at a gate.
import type { DecisionKind } from "../gates/gate.ts";
import type { SubjectSet } from "../gates/subject-set.ts";
import { encodeSubjects } from "../journal/decisions.ts";
import type { DecisionFact } from "../journal/events.ts";
import type { RunState } from "../journal/state.ts";
import type { KeptContent } from "../subjects/kept-content.ts";

export function createDecisionFact(
  state: RunState,
  gate: string,
  decision: DecisionKind,
  bound: SubjectSet,
  { kept }: KeptContent,
): DecisionFact {
  // A signed decision must be verifiable alone, so it stores all its subjects and not a difference.
  const base = state.plan.byId.get(gate)?.gate?.approvers ? undefined : state.decisions.get(gate);
  const stored = encodeSubjects(base, bound.subjects);
  const unkept = Object.entries(stored.subjects).flatMap(([key, digest]) => (kept.has(digest) ? [] : [key]));

  return {
    type: "decision",
    gate,
    decision,
    digest: bound.foundDigest,
    count: bound.found.size,
    ...stored,
    implied: true,
    unkept: unkept.length > 0 ? unkept : undefined,
  };
}
