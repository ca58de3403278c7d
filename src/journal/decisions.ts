import type { Subjects } from "../core/digest.ts";
import { own } from "../core/json.ts";
import { listed } from "../core/words.ts";
import { drift } from "../gates/drift.ts";
import type { DecisionFact } from "./events.ts";
import type { RunState, StandingDecision } from "./state.ts";

/** Above this many subjects a decision stores only its difference, so that a daily refresh stays small. */
const mostInFull = 200;

const assembled = new WeakMap<StandingDecision, Subjects>();

/** All the subjects that a decision was about. */
export function subjectsOf(decision: StandingDecision): Subjects {
  if (!decision.base) return decision.event.subjects;

  const known = assembled.get(decision);
  if (known) return known;

  const layers: DecisionFact[] = [];
  for (let at: StandingDecision | undefined = decision; at; at = at.base) layers.push(at.event);

  const subjects: Record<string, string> = Object.create(null);
  for (const layer of layers.reverse()) {
    for (const key of layer.removed ?? []) delete subjects[key];
    Object.assign(subjects, layer.subjects);
  }
  assembled.set(decision, subjects);

  return subjects;
}

/** The members of a decision that store `subjects`. */
export function storedSubjects(
  last: StandingDecision | undefined,
  subjects: Subjects,
): Pick<DecisionFact, "subjects" | "base" | "removed"> {
  const count = Object.keys(subjects).length;
  if (!last || count <= mostInFull) return { subjects };

  const changed = drift(subjectsOf(last), subjects);
  if (changed.length > count / 2) return { subjects };

  const present = changed.filter((key) => own(subjects, key) !== undefined);

  return {
    base: last.event.seq,
    subjects: Object.fromEntries(present.map((key) => [key, subjects[key] ?? ""])),
    removed: changed.filter((key) => own(subjects, key) === undefined),
  };
}

/** Who made it. A signature does not cover the actor, so signers go by their principals. */
export function deciderOf({ event, signatures }: StandingDecision): string {
  return signatures.length > 0 ? listed(signatures.map(({ signer }) => signer.principal)) : event.actor;
}

/** The `seq` of the oldest event that it rests on. */
export function beginningOf({ event, signatures }: StandingDecision): number {
  return (signatures[0]?.event ?? event).seq;
}

/** A gate's last decision, if it is someone's no. A check that failed is not one. */
export function objectionAt(state: RunState, gate: string): Objection | undefined {
  const standing = state.decisions.get(gate);
  if (!standing || standing.event.check) return undefined;

  const { decision, comment } = standing.event;
  if (decision !== "rejected" && decision !== "changes_requested") return undefined;

  const actor = deciderOf(standing);
  const words = decision === "rejected" ? `rejected by ${actor}` : `sent back for changes by ${actor}`;

  return {
    kind: decision,
    fired: standing.fired.has(decision),
    reason: comment ? `${words}: ${comment}` : words,
    comment: comment ?? "",
  };
}

export interface Objection {
  readonly kind: "rejected" | "changes_requested";
  readonly fired: boolean;
  readonly reason: string;
  readonly comment: string;
}
