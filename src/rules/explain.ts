// Explains the state of gates in words.
import type { Subjects } from "../core/digest.ts";
import { listed } from "../core/words.ts";
import { changeOf } from "../gates/drift.ts";
import { holds } from "../gates/evaluate.ts";
import type { Missing } from "../gates/subject-set.ts";
import { asObjection, deciderOf, subjectsOf } from "../journal/decisions.ts";
import { type RunState, stepState } from "../journal/state.ts";
import { describeNeed } from "./signatures.ts";
import { type Lapse, type Standing, type Standings, standingOf } from "./standings.ts";

/** One clause of an explanation. `depth` is its level of nesting. */
export interface Clause {
  readonly gate: string | null;
  readonly depth: number;
  readonly text: string;
}

const mostClauses = 50;

export function sentenceOf(clauses: readonly Clause[]): string {
  return clauses.map(({ text }) => text).join("; ");
}

/** Explains the state of each gate, and then of the gates that block it. */
export function explainGates(
  state: RunState,
  standings: Standings,
  ids: readonly string[],
  depth = 0,
): Clause[] {
  const clauses: Clause[] = [];
  const told = new Set<string>();
  const untold = ids.map((id) => ({ id, depth })).reverse();

  for (let next = untold.pop(); next; next = untold.pop()) {
    if (told.has(next.id)) continue;
    told.add(next.id);

    const standing = standingOf(standings, next.id);
    const { blockedBy } = standing;
    const tell = (text: string): void => void clauses.push({ gate: next.id, depth: next.depth, text });

    // In a long chain only the first gates and the root causes are listed, since the reader can act on those.
    if (clauses.length < mostClauses || blockedBy.length === 0) {
      if (standing.state !== "blocked_upstream") tell(ownStory(state, standing) + signaturesStory(standing));
      if (blockedBy.length > 0) tell(`${next.id} is blocked by ${listed(blockedBy)}`);
    }
    for (const id of blockedBy.toReversed()) untold.push({ id, depth: next.depth + 1 });
  }

  return clauses.slice(0, 2 * mostClauses);
}

/** "a.ts changed, b.ts added". */
export function describeDrift(
  keys: readonly string[],
  before: Subjects,
  after: Subjects,
  labels?: ReadonlyMap<string, string>,
): string {
  return listed(keys.map((key) => `${labels?.get(key) ?? key} ${changeOf(key, before, after)}`));
}

export function describeMissing(missing: readonly Missing[]): string {
  return listed(missing.map(({ key, label = key, reason }) => `${label} ${reason}`));
}

function ownStory(state: RunState, standing: Standing): string {
  const { id, action } = standing.step;
  const { decision } = standing;
  const missing = describeMissing(standing.bound.missing);

  if (!decision) {
    if (action) return `${id} has not run yet`;
    return missing ? `${id} cannot be decided: ${missing}` : `${id} has not been decided`;
  }

  const { comment, check } = decision.event;
  const actor = deciderOf(decision);
  if (holds(standing.alone)) {
    if (standing.alone === "waived")
      return `${id} was waived by ${actor} (${comment}), and a waiver grants nothing`;
    return check ? `${id} passed on these bytes` : `${id} was approved by ${actor} on these bytes`;
  }

  if (standing.alone === "stale") {
    if (standing.unseen) return `${id} cannot be judged: ${missing}`;

    // A frame that its provider dropped is reported with the provider's reason, and not as removed.
    const told = new Set(standing.bound.missing.flatMap(({ key, label }) => (label ? [key] : [])));
    const untold = standing.changed.filter((key) => !told.has(key));
    const drifted = describeDrift(untold, subjectsOf(decision), standing.bound.subjects, state.labels);
    const what = [drifted, missing].filter(Boolean).join(", ");
    if (standing.lapse) {
      const noun = check ? "pass" : decision.event.decision === "waived" ? "waiver" : "approval";
      return `${id} is stale: its ${noun} ${describeLapse(standing.lapse)}${what && `, and ${what}`}`;
    }

    return check ? `${id} passed on other bytes: ${what}` : `${id} is stale: ${what}`;
  }

  const objection = asObjection(decision);

  return objection ? `${id} was ${objection.reason}` : `${id} failed: ${stepState(state, id).reason}`;
}

function describeLapse(lapse: Lapse): string {
  switch (lapse.kind) {
    case "expired":
      return `expired at ${new Date(lapse.since).toISOString()}`;
    case "postdated":
      return "is dated in the future";
    case "used":
      return `was used up by an effect of run ${lapse.run}`;
    case "objected":
      return `was withdrawn by a later no in run ${lapse.run}`;
    case "cancelled":
      return `was withdrawn when run ${lapse.run} was cancelled`;
    case "outdated":
      return lapse.step
        ? `rests on ${lapse.step}, which is out of date`
        : "is older than a step that has run again";
  }
}

function signaturesStory({ alone, canvass, decision }: Standing): string {
  if (!canvass || holds(alone)) return "";

  const signed = canvass.signedBy.length > 0 ? ` (signed by ${listed(canvass.signedBy)})` : "";
  const need = canvass.needed > 0 ? `, and needs ${describeNeed(canvass)}${signed}` : "";

  return asObjection(decision)
    ? `${need}; that stands until the same signer decides again, or a new quorum approves other bytes`
    : need;
}
