import { findLastSeen, refusalOfRuling } from "../../engine/rules/decide.ts";
import { positionOf } from "../../engine/rules/position.ts";
import { type Standing, standingOf } from "../../engine/rules/standings.ts";
import { decisionKinds } from "../../gates/gate.ts";
import type { StandingDecision } from "../../journal/state.ts";
import type { Bound } from "../../subjects/bound.ts";
import type { GateStep } from "../../workflow/plan.ts";
import { withUpstream } from "../../workflow/structure.ts";
import { costOfRun } from "../budget/totals.ts";
import { bindsEditedPlan } from "../plan-edits.ts";
import { type RunChoice, type Selected, selectGate } from "../select.ts";
import { judge, shownStateOf } from "../standings.ts";
import { withWriter } from "../status.ts";
import type { Workspace } from "../workspace.ts";
import type { LastDecision, StandingView, UpstreamView } from "./views.ts";

export interface Examined extends Selected {
  readonly driven: boolean;
  readonly gate: GateStep;
  readonly bound: Bound;
  readonly standing: StandingView;
}

export async function gateStanding(ws: Workspace, id: string, choice: RunChoice): Promise<StandingView> {
  return (await examine(ws, id, choice)).standing;
}

/** One look, so that the digest in `standing` is that of `bound`. */
export async function examine(ws: Workspace, id: string, choice: RunChoice): Promise<Examined> {
  const { gate, ...selected } = await selectGate(ws, id, choice);
  const seen = await withWriter(selected);
  const { state, driven } = seen;

  const gates = withUpstream(state.plan, [gate]);
  const standings = await judge(ws, seen, [gate]);
  const own = standingOf(standings, id);
  const { bound, canvass } = own;
  const upstream = state.plan.gates.filter((other) => gates.has(other) && other.id !== id);
  const last = own.decision;
  const isPlanEdited = await bindsEditedPlan(ws.dir, state, bound);
  const lastSeen = findLastSeen(seen, gate, bound);

  const refusals = decisionKinds.flatMap((decision) => {
    const ruling = {
      gate,
      decision,
      bound,
      actor: ws.actor,
      comment: "a reason",
      expect: undefined,
      key: undefined,
      isPlanEdited,
      seen: lastSeen,
    };
    const refusal = refusalOfRuling(seen, ruling);

    return refusal ? [{ decision, reason: refusal.message }] : [];
  });

  const standing = {
    status: positionOf(state, driven).status,
    state: shownStateOf(own),
    digest: bound.digest,
    last: last ? lastView(last) : null,
    refusals,
    ...(canvass && { approvers: { quorum: canvass.quorum, signed_by: canvass.signedBy } }),
    rests_on: upstream.map((other) => upstreamView(standingOf(standings, other.id))),
    cost: costOfRun(state, driven),
  };

  return { ...seen, gate, bound, standing };
}

function lastView({ event: { decision, actor, at, comment }, signatures }: StandingDecision): LastDecision {
  const signers = signatures.map(({ signer }) => signer.principal);

  return { decision, actor, at, comment: comment ?? null, ...(signers.length > 0 && { signed_by: signers }) };
}

function upstreamView(standing: Standing): UpstreamView {
  const { step, blocking, changed } = standing;

  return {
    id: step.id,
    level: step.gate.level,
    state: shownStateOf(standing),
    blocking,
    changed: changed.length,
    decided_at: standing.decision?.event.at ?? null,
  };
}
