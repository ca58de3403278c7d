import { bar } from "../engine/rules/authority.ts";
import { type Clause, explainGates, explainRefusal, sentenceOf } from "../engine/rules/explain.ts";
import { grantFor, refusalOf } from "../engine/rules/permission.ts";
import { type Standings, standingOf } from "../engine/rules/standings.ts";
import { type RunState, stepState } from "../journal/state.ts";
import type { GateStep, Plan } from "../workflow/plan.ts";
import { grantorsOf, isGate } from "../workflow/structure.ts";
import { adviceForGates, spell } from "./advice.ts";
import { otherHolderOf } from "./holder.ts";
import { notFound, type RunChoice, selectRun } from "./select.ts";
import { judge, onlyShowing } from "./standings.ts";
import type { WhyView } from "./views.ts";
import type { Workspace } from "./workspace.ts";

/** Traces a gate, a step or an operation to the roots of its refusal. */
export async function why(ws: Workspace, target: string, choice: RunChoice = {}): Promise<WhyView> {
  const knows = (plan: Plan): boolean => plan.byId.has(target) || grantorsOf(plan, target).length > 0;
  const { store, state, project } = await selectRun(ws, choice, knows);
  if (!knows(state.plan)) throw notFound("GATE_NOT_FOUND", state, target);

  const gates = gatesBehind(state.plan, target);
  const granting = gates
    .flatMap(({ gate }) => gate.grants)
    .flatMap((operation) => grantorsOf(state.plan, operation));
  const standings = await judge(onlyShowing(ws), { state, project }, [...gates, ...granting]);

  const barred = bar(state, project);
  const holder = otherHolderOf(ws, { state, project });
  const causes = [
    ...(holder ? [{ gate: null, depth: 0, text: `the run's files are with the runner ${holder}` }] : []),
    ...(barred ? [{ gate: null, depth: 0, text: barred }] : []),
    ...causesOf(state, standings, target),
  ];
  const ids = gates.map(({ id }) => id);
  const advice = barred
    ? ["run"]
    : adviceForGates(state, standings, ids).filter((command) => command !== `why ${target}`);

  return {
    run: state.run,
    target,
    explanation: sentenceOf(causes),
    causes,
    next: await spell(store, state.run, advice),
  };
}

function gatesBehind(plan: Plan, target: string): readonly GateStep[] {
  const step = plan.byId.get(target);

  return isGate(step) ? [step] : grantorsOf(plan, step?.requires ?? target);
}

function causesOf(state: RunState, standings: Standings, target: string): readonly Clause[] {
  const step = state.plan.byId.get(target);
  const grantor = (operation: string): GateStep | undefined =>
    grantorsOf(state.plan, operation).find(({ id }) => standingOf(standings, id).state === "satisfied");

  if (isGate(step)) {
    const refused = step.gate.grants.filter((operation) => !grantor(operation));
    const needs = refused.map((operation) => ({
      gate: null,
      depth: 0,
      text: `${operation} needs ${target}`,
    }));
    return [...needs, ...explainGates(state, standings, [target], needs.length > 0 ? 1 : 0)];
  }

  const operation = step?.requires ?? target;
  if (step && grantorsOf(state.plan, operation).length === 0)
    return [{ gate: null, depth: 0, text: storyOf(state, target) }];

  const granting = grantor(operation);
  if (!granting) return explainRefusal(state, standings, operation);

  const spent = step?.requires !== undefined && !grantFor(state, standings, step, operation);
  const text = spent
    ? refusalOf(state, standings, step, operation)
    : `${operation} is granted by ${granting.id}`;

  return [{ gate: null, depth: 0, text }, ...explainGates(state, standings, [granting.id], 1)];
}

function storyOf(state: RunState, id: string): string {
  const starved = state.starved.get(id);
  if (starved) return `${id} ${starved.reason} (${starved.code})`;

  const { outcome, reason } = stepState(state, id);
  if (outcome === undefined) return `${id} is no gate, and has not finished`;

  return reason ? `${id} ${outcome}: ${reason}` : `${id} ${outcome}`;
}
