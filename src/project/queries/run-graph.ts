// Builds the graph of a run's steps and gates, for the run page.

import type { Plan, Step } from "../../workflow/plan.ts";
import { childrenOf, grantorsOf } from "../../workflow/structure.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";
import type { GraphEdge, GraphNode, GraphView } from "./views.ts";

/** The graph depends only on the run's pinned plan, so it never changes. */
export async function runGraph(ws: Workspace, choice: RunChoice = {}): Promise<GraphView> {
  const { run, plan } = (await selectRun(ws, choice)).state;
  const steps = [...plan.byId.values()];
  const edges = steps.flatMap((step) => [...orderFrom(plan, step), ...jumpsOf(step), ...needsOf(plan, step)]);
  const ends = ["$done", "$fail"].filter((end) => edges.some(({ to }) => to === end));

  return { run, nodes: [...steps.map(nodeOf), ...ends.map(endOf)], edges };
}

function nodeOf({ id, action, parent }: Step): GraphNode {
  return { id, kind: action?.kind ?? "decision", parent: parent ?? null };
}

function endOf(id: string): GraphNode {
  return { id, kind: "end", parent: null };
}

/** A group has an edge to each member, and each member has one to the step after the group. */
function orderFrom(plan: Plan, step: Step): readonly GraphEdge[] {
  const members = childrenOf(step);
  const jumps = plan.steps[step.position]?.on.passed !== undefined;
  const following = jumps ? [] : plan.steps.slice(step.position + 1, step.position + 2);

  return (members.length > 0 ? members : following).map(({ id }) => edge(step.id, id, "order"));
}

function jumpsOf({ id, on }: Step): readonly GraphEdge[] {
  return Object.entries(on).map(([outcome, target]) => edge(id, target, "on", outcome));
}

function needsOf(plan: Plan, { id, gate, requires, parent }: Step): readonly GraphEdge[] {
  const inherited = parent !== undefined && plan.byId.get(parent)?.requires === requires;
  const grantors = requires === undefined || inherited ? [] : grantorsOf(plan, requires);

  return [
    ...(gate?.dependsOn ?? []).map((upstream) => edge(upstream, id, "depends_on")),
    ...grantors.map((grantor) => edge(grantor.id, id, "requires", requires)),
  ];
}

function edge(from: string, to: string, kind: GraphEdge["kind"], label?: string): GraphEdge {
  return { from, to, kind, label: label ?? null };
}
