// Creates and reads the decisions in a run's state, including those stored as a difference from an earlier
// one.
import type { Subjects } from "../core/digest.ts";
import { getOwn } from "../core/json.ts";
import { formatList } from "../core/words.ts";
import { diffSubjects } from "../gates/drift.ts";
import type { DecisionKind } from "../gates/gate.ts";
import type { DecisionCarried, DecisionFact, Envelope, EventRef } from "./events.ts";
import type { RunDecision, RunState } from "./state.ts";

/** Above this many subjects a decision stores only its difference, so that a daily refresh stays small. */
const maxSubjectsInFull = 200;

const assembled = new WeakMap<RunDecision, Subjects>();

/** All the subjects that a decision was about. */
export function getDecisionSubjects(decision: RunDecision): Subjects {
  if (!decision.base) return decision.event.subjects;

  const known = assembled.get(decision);
  if (known) return known;

  const layers: DecisionFact[] = [];
  for (let at: RunDecision | undefined = decision; at; at = at.base) layers.push(at.event);

  const subjects: Record<string, string> = Object.create(null);
  for (const layer of layers.reverse()) {
    for (const key of layer.removed ?? []) delete subjects[key];
    Object.assign(subjects, layer.subjects);
  }
  assembled.set(decision, subjects);

  return subjects;
}

/** The fields that store `subjects` in a decision: in full, or as a difference from `last`. */
export function encodeSubjects(
  last: RunDecision | undefined,
  subjects: Subjects,
): Pick<DecisionFact, "subjects" | "base" | "removed"> {
  const count = Object.keys(subjects).length;
  if (!last || count <= maxSubjectsInFull) return { subjects };

  const changed = diffSubjects(getDecisionSubjects(last), subjects);
  if (changed.length > count / 2) return { subjects };

  const present = changed.filter((key) => getOwn(subjects, key) !== undefined);

  return {
    base: last.event.seq,
    subjects: Object.fromEntries(present.map((key) => [key, subjects[key] ?? ""])),
    removed: changed.filter((key) => getOwn(subjects, key) === undefined),
  };
}

/**
 * Who made the decision. Signers are named by their principals, since a signature does not cover the actor.
 */
export function describeDecider({ event, signatures, origin }: RunDecision): string {
  if (signatures.length > 0) return formatList(signatures.map(({ signer }) => signer.principal));

  const who = origin?.signer ?? event.actor;

  return origin && origin.run !== event.journal ? `${who} in run ${origin.run}` : who;
}

/** Makes a decision of the run itself the one that counts at the gate. */
export function setOwnDecision(state: RunState, gate: string, decision: RunDecision | undefined): void {
  for (const decisions of [state.decisions, state.ownDecisions]) {
    if (decision) decisions.set(gate, decision);
    else decisions.delete(gate);
  }
}

export function createCarriedDecision(
  { origin, ...event }: DecisionCarried & Envelope,
  base: RunDecision | undefined,
): RunDecision {
  const original = { ...event, type: "decision", at: origin.at, actor: origin.actor } as const;

  return createDecision(original, { base, origin });
}

/** A decision that has not yet set off an `on` or unlocked an effect. */
export function createDecision(
  event: RunDecision["event"],
  details: Partial<Pick<RunDecision, "base" | "origin" | "signatures">>,
): RunDecision {
  return { event, base: undefined, signatures: [], fired: new Set(), used: false, ...details };
}

/** Where the decision was made. For a quorum, that is its oldest signature. */
export function getDecisionRef({ run }: RunState, decision: RunDecision): EventRef {
  const { origin } = decision;

  return origin ? { run: origin.run, event: origin.event } : { run, event: getFirstSeq(decision) };
}

export function isRefusal(decision: DecisionKind): decision is Objection["kind"] {
  return decision === "rejected" || decision === "changes_requested";
}

/** The `seq` of the decision or, for a quorum, of its oldest signature. */
export function getFirstSeq({ event, signatures }: RunDecision): number {
  return (signatures[0]?.event ?? event).seq;
}

/** The gate's last decision, if it is an objection. A failed check is not one. */
export function findObjection(state: RunState, gate: string): Objection | undefined {
  return asObjection(state.decisions.get(gate));
}

export function asObjection(current: RunDecision | undefined): Objection | undefined {
  if (!current || current.event.check) return undefined;

  const { decision, comment } = current.event;
  if (!isRefusal(decision)) return undefined;

  const actor = describeDecider(current);
  const words = decision === "rejected" ? `rejected by ${actor}` : `sent back for changes by ${actor}`;

  return {
    kind: decision,
    fired: current.fired.has(decision),
    isCarried: current.origin !== undefined,
    reason: comment ? `${words}: ${comment}` : words,
    comment: comment ?? "",
  };
}

/** Someone's rejection of a gate, or request for changes. */
export interface Objection {
  readonly kind: "rejected" | "changes_requested";
  readonly fired: boolean;
  /**
   * It was carried in from another run, or from earlier in this one. It triggers no `on`: the run waits for a
   * new decision.
   */
  readonly isCarried: boolean;
  readonly reason: string;
  readonly comment: string;
}
