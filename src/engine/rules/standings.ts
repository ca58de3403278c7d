import type { Subjects } from "../../core/digest.ts";
import { evaluateGates } from "../../gates/evaluate.ts";
import type { Decision, Gate, GateState, GateStatus } from "../../gates/gate.ts";
import { subjectsOf } from "../../journal/decisions.ts";
import type { RunState, StandingDecision } from "../../journal/state.ts";
import type { Bound } from "../../subjects/bound.ts";
import type { GateStep } from "../../workflow/plan.ts";
import { type Lapse, lapseOf } from "./expiry.ts";
import { type Canvass, canvassOf } from "./signatures.ts";

/** A gate of a run, judged against its subjects as they are now. */
export interface Standing extends GateStatus {
  readonly step: GateStep;
  readonly bound: Bound;
  /** Its state leaving aside the gates that it depends on. */
  readonly alone: Exclude<GateState, "blocked_upstream">;
  /** Set if `valid_for` makes it stale. */
  readonly lapse: Lapse | undefined;
  /** Set if it has `approvers`. */
  readonly canvass: Canvass | undefined;
  /** What it lacks is with another runner, and may well be unchanged. */
  readonly unseen?: true;
}

export type Standings = ReadonlyMap<string, Standing>;

/** What some gates bind now. */
export type Sighting = readonly { readonly step: GateStep; readonly bound: Bound }[];

/** The sighting must hold all that its gates depend on, or only `alone` means anything. */
export function standingsOf(state: RunState, sighting: Sighting, now: number): Standings {
  const covered = ({ id }: GateStep, bound: Bound): Bound => coveredBy(state, state.decisions.get(id), bound);
  const lapseIn = ({ id, gate }: GateStep): Lapse | undefined => lapseOf(gate, state.decisions.get(id), now);
  const seen = new Set(sighting.map(({ step }) => step.id));
  const statuses = evaluateGates({
    gates: sighting.map(({ step, bound }) => gateOf(step, covered(step, bound), seen, lapseIn(step))),
    decisions: sighting.flatMap(({ step }) => decisionAt(state, step.id)),
    current: Object.fromEntries(
      sighting.map(({ step, bound }) => [
        step.id,
        subjectsNow(state.decisions.get(step.id), covered(step, bound)),
      ]),
    ),
  });

  return new Map(
    sighting.map(({ step, bound }) => {
      const status = statuses.get(step.id) as GateStatus;
      const alone = status.state === "blocked_upstream" ? stateUnderBlock(state, step.id) : status.state;

      return [
        step.id,
        { ...status, step, bound, alone, lapse: lapseIn(step), canvass: canvassOf(state, step, bound, now) },
      ];
    }),
  );
}

export function standingOf(standings: Standings, id: string): Standing {
  const standing = standings.get(id);
  if (!standing) throw new TypeError(`The gate ${id} was not looked at`);

  return standing;
}

/** The gates to decide first, if those in `ids` are to hold: the blocking ones that nothing above blocks. */
export function rootsOf(standings: Standings, ids: readonly string[]): readonly Standing[] {
  const reached = new Set(ids);
  const roots: Standing[] = [];

  for (const id of reached) {
    const standing = standingOf(standings, id);
    if (standing.blockedBy.length === 0) roots.push(standing);
    for (const blocker of standing.blockedBy) reached.add(blocker);
  }

  return roots;
}

/**
 * The part of what a gate binds that a decision is compared with. No signature covers a decision's
 * `implied`, but each covers the run's start, so that is asked first.
 */
export function coveredBy(state: RunState, decision: StandingDecision | undefined, bound: Bound): Bound {
  return state.started.format || !decision || decision.event.implied ? bound : bound.declared;
}

function subjectsNow(last: StandingDecision | undefined, bound: Bound): Subjects {
  if (!last) return bound.subjects;

  const isSame =
    bound.isSummarizedBy(last.event.digest) || bound.isExactly(subjectsOf(last), last.event.count);

  return isSame ? subjectsOf(last) : bound.subjects;
}

function gateOf(
  { id, gate }: GateStep,
  bound: Bound,
  seen: ReadonlySet<string>,
  lapse: Lapse | undefined,
): Gate {
  return {
    id,
    level: gate.level,
    enforcement: gate.enforcement,
    // One key stands for all. No subject has the empty one, which tells the pure core that no approval holds.
    binds: [(!lapse && bound.missing.length === 0 && bound.firstKey) || ""],
    dependsOn: gate.dependsOn.filter((dependency) => seen.has(dependency)),
    grants: gate.grants,
    expiresOnChange: gate.expiresOnChange,
  };
}

function decisionAt(state: RunState, gate: string): Decision[] {
  const standing = state.decisions.get(gate);

  return standing ? [{ gate, decision: standing.event.decision, subjects: subjectsOf(standing) }] : [];
}

function stateUnderBlock(state: RunState, id: string): Standing["alone"] {
  const decision = state.decisions.get(id)?.event.decision;
  if (decision === undefined) return "pending";

  return decision === "waived" ? "waived" : "satisfied";
}
