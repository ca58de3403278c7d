import { holds } from "../../gates/evaluate.ts";
import { asObjection, beginningOf } from "../../journal/decisions.ts";
import type { EffectRefusal } from "../../journal/events.ts";
import { wentWell } from "../../journal/outcome.ts";
import { type RunState, stepState } from "../../journal/state.ts";
import { recommend } from "../../rules/callback.ts";
import { listStepsToResolve } from "../../rules/outdated.ts";
import { isGateRefusal, type Refusal } from "../../rules/permission.ts";
import type { Position } from "../../rules/position.ts";
import { isRepeatable } from "../../rules/refresh.ts";
import { describeNeed } from "../../rules/signatures.ts";
import { rootsOf, type Standing, type Standings } from "../../rules/standings.ts";
import type { Store } from "../../store/store.ts";
import type { Step } from "../../workflow/plan.ts";
import { familyOf, grantorsOf, stepOf } from "../../workflow/structure.ts";
import { adviceForBudgets } from "../budget/advice.ts";
import type { Watched } from "../budget/totals.ts";

/** Spells commands out for one run, naming it unless it is the only one that they could mean. */
export async function spell(
  store: Store,
  run: string,
  commands: readonly string[],
): Promise<readonly string[]> {
  if (commands.length === 0) return [];

  const others = [
    ...(await store.runs({ limit: 1 })),
    ...(await store.runs({ statuses: ["waiting"], limit: 2 })),
  ];
  // On a shared store, each runner has a newest run of its own.
  const flag = !store.shared && others.every((entry) => entry.run === run) ? "" : ` --run ${run}`;

  return [...new Set(commands)].map((command) =>
    // The flag goes before a closing shell comment.
    command === "run" || command.includes(" --run ")
      ? `proviso ${command}`
      : `proviso ${command.replace(/ {2}# .*$|$/, (note) => flag + note)}`,
  );
}

/** What would move a stopped run on. */
export function adviceForRun(
  watched: Watched,
  position: Position,
  standings: Standings,
  revoked: boolean,
): readonly string[] {
  const { state } = watched;
  const doubts = position.waiting.filter((entry) => entry.for === "resolution");
  if (doubts.length > 0) {
    return doubts.flatMap(({ step, outdated }) =>
      outdated ? adviceForOutdated(step) : adviceForDoubt(state, step),
    );
  }
  if (revoked || position.status === "cancelled") return ["run"];

  const refusal = state.stop?.refusal;
  if (refusal && position.status !== "waiting") return adviceForEffect(state, refusal);

  if (position.status === "waiting" || position.waiting.length > 0) {
    const answers = position.waiting.flatMap(({ step, for: what }) => {
      if (what === "callback") return adviceForCallback(state, step);

      const standing = what === "decision" ? standings.get(step) : undefined;
      if (!standing) return [];

      // A person is asked once the checks below have run again.
      const below = adviceForGates(state, standings, standing.blockedBy);
      return below.includes("resume") ? [] : adviceAtGate(state, standing);
    });

    return [...answers, ...adviceForBudgets(watched), "resume"];
  }

  switch (position.status) {
    case "failed":
      return adviceForFailure(state, standings);
    case "running":
      return position.reason === null ? [] : ["resume"];
    default:
      return [];
  }
}

/** What would lift the reasons for a refusal. */
export function adviceForRefusal(
  state: RunState,
  standings: Standings,
  reasons: readonly Refusal[],
): readonly string[] {
  const gates = reasons.filter(isGateRefusal).map(({ gate }) => gate);

  const others = reasons.flatMap((reason): readonly string[] => {
    switch (reason.kind) {
      case "gate_not_satisfied":
      case "earlier_gate_blocks":
      case "approval_used":
      case "no_grantor":
        return [];
      case "run_cancelled":
        return state.uncertain.size > 0
          ? [...state.uncertain].flatMap(({ intent }) => adviceForDoubt(state, intent.step))
          : ["run"];
      case "plan_revoked":
      case "plan_replaced":
        return ["run"];
      case "step_outdated":
        return ["resume"];
      default:
        return adviceForEffect(state, reason);
    }
  });

  return [...others, ...(gates.length > 0 ? adviceForGates(state, standings, gates) : [])];
}

function adviceForEffect(state: RunState, refusal: EffectRefusal): readonly string[] {
  switch (refusal.kind) {
    case "in_doubt":
      return adviceForDoubt(state, refusal.step).map((command) => `${command} --run ${refusal.run}`);
    case "failed_before":
      return [`log ${refusal.step}`, "resume --retry"];
    case "overtaken":
      return ["resume --retry"];
    case "push_unapproved":
      return ["resume"];
  }
}

function adviceForOutdated(step: string): readonly string[] {
  return [`resolve ${step} retry`, `resolve ${step} done`];
}

/** What would make the gates hold, starting from whatever blocks them. */
export function adviceForGates(
  state: RunState,
  standings: Standings,
  ids: readonly string[],
): readonly string[] {
  if (state.status === "cancelled") return ["run"];

  const roots = rootsOf(standings, ids).filter((standing) => standing.alone !== "satisfied");

  return roots.flatMap((standing) => {
    const outdated =
      standing.lapse?.kind === "outdated" ? listStepsToResolve(state, standing.step.position) : [];
    if (outdated.length > 0) return outdated.flatMap(({ id }) => adviceForOutdated(id));
    // A waived check is not run again, and grants nothing.
    if (standing.step.action && standing.alone === "waived") return ["run"];

    return needsPerson(state, standing) ? adviceAtGate(state, standing) : ["resume"];
  });
}

function needsPerson(state: RunState, { step, alone, decision }: Standing): boolean {
  const held = alone === "stale" && !isRepeatable(state, step);

  return !step.action || held || asObjection(decision) !== undefined;
}

function adviceAtGate(state: RunState, standing: Standing): readonly string[] {
  const { step, alone, bound, canvass, decision: last } = standing;
  const began = last ? beginningOf(last) : 0;
  const spent = standing.isSpent && state.status === "waiting";
  const decidedSince = began > (state.stop?.seq ?? Number.POSITIVE_INFINITY);
  if (state.status === "waiting" && decidedSince && alone !== "stale" && !(last?.origin && asObjection(last)))
    return [];

  const grants = step.gate.grants.length > 0 || step.gate.binds.some(({ kind }) => kind === "budget");
  if (holds(alone) && !spent && (alone === "satisfied" || !grants)) return [];
  // Only a resume asks the providers again for frames that they no longer vouch for.
  if (bound.missing.some(({ key }) => key.startsWith("context:"))) return [`why ${step.id}`, "resume"];
  if (bound.missing.length > 0) return [`why ${step.id}`];

  if (canvass) return [`diff ${step.id}`, adviceToSign(standing)];

  return [`diff ${step.id}`, step.action ? `waive ${step.id} -m "REASON"` : `approve ${step.id}`];
}

/** The command that adds a signature, with how many are still needed as a shell comment. */
export function adviceToSign({ step, canvass }: Standing): string {
  const approve = `approve ${step.id} --key FILE`;
  if (!canvass?.needed) return approve;

  const command = canvass.towards === "waived" ? `waive ${step.id} -m "REASON" --key FILE` : approve;

  return `${command}  # needs ${describeNeed(canvass)}`;
}

function adviceForCallback(state: RunState, id: string): readonly string[] {
  const { reply, visits } = stepState(state, id);
  if (reply !== undefined) return [];

  const { decision, alternatives } = recommend(state, stepOf(state.plan, id));

  return [decision, ...alternatives].map((answer) => `answer ${id} ${answer} --visit ${visits}`);
}

function adviceForDoubt(state: RunState, step: string): readonly string[] {
  const answers = state.plan.byId.get(step)?.gate ? ["retry", "fail"] : ["done", "retry", "fail"];

  return [`log ${step}`, ...answers.map((answer) => `resolve ${step} ${answer}`)];
}

/** It failed as a check but had its effect, so no resume runs it again. */
function isSpoiltEffect(state: RunState, step: Step): boolean {
  const { outcome, latest } = stepState(state, step.id);
  const last = latest.get("");

  return step.requires !== undefined && outcome === "failed" && last !== undefined && wentWell(step, last);
}

function isHeldAfterFailure(state: RunState, standings: Standings, step: Step): boolean {
  const grantors = step.requires === undefined ? [] : grantorsOf(state.plan, step.requires);

  return !isSpoiltEffect(state, step) && grantors.some(({ id }) => standings.get(id)?.isSpent);
}

function adviceForFailure(state: RunState, standings: Standings): readonly string[] {
  // Its step passed, so the run failed on the way out of it, and would again.
  const at = state.cursor === undefined ? undefined : stepState(state, state.cursor);
  if (at && !at.open && at.outcome === "passed") return ["run"];

  const stuck = [...standings.values()].filter(
    ({ step, decision }) => asObjection(decision)?.fired === false || isSpoiltEffect(state, step),
  );
  const failed = [...state.plan.byId.values()].findLast(
    ({ id, action }) =>
      (action?.kind === "run" || action?.kind === "verify") && stepState(state, id).outcome === "failed",
  );

  const needsRetry =
    state.cursor !== undefined &&
    familyOf(stepOf(state.plan, state.cursor)).some((step) => isHeldAfterFailure(state, standings, step));

  return [
    ...stuck.flatMap((standing) => adviceAtGate(state, standing)),
    ...(failed ? [`log ${failed.id}`] : []),
    needsRetry ? "resume --retry" : "resume",
  ];
}
