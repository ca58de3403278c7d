// Builds the graph of a run's steps and gates, for the run page.

import type { Plan, Step } from "../../workflow/plan.ts";
import { listChildren, listGrantingGates } from "../../workflow/structure.ts";
import { type RunChoice, selectRun } from "../runs/select.ts";
import type { Workspace } from "../workspace.ts";
import type { GraphEdge, GraphNode, GraphView } from "./views.ts";

/** The graph depends only on the run's pinned plan, so it never changes. */
export async function getRunGraph(ws: Workspace, choice: RunChoice = {}): Promise<GraphView> {
  const { run, plan } = (await selectRun(ws, choice)).state;
  const steps = [...plan.byId.values()];
  const edges = steps.flatMap((step) => [
    ...listOrderEdges(plan, step),
    ...listJumpEdges(step),
    ...listDependencyEdges(plan, step),
  ]);
  const ends = ["$done", "$fail"].filter((end) => edges.some(({ to }) => to === end));

  return { run, nodes: [...steps.map(buildStepNode), ...ends.map(buildEndNode)], edges };
}

function buildStepNode({ id, action, parent }: Step): GraphNode {
  return { id, kind: action?.kind ?? "decision", parent: parent ?? null };
}

function buildEndNode(id: string): GraphNode {
  return { id, kind: "end", parent: null };
}

/** A group has an edge to each member, and each member has one to the step after the group. */
function listOrderEdges(plan: Plan, step: Step): readonly GraphEdge[] {
  const members = listChildren(step);
  const jumps = plan.steps[step.position]?.on.passed !== undefined;
  const following = jumps ? [] : plan.steps.slice(step.position + 1, step.position + 2);

  return (members.length > 0 ? members : following).map(({ id }) => createEdge(step.id, id, "order"));
}

function listJumpEdges({ id, on }: Step): readonly GraphEdge[] {
  return Object.entries(on).map(([outcome, target]) => createEdge(id, target, "on", outcome));
}

function listDependencyEdges(plan: Plan, { id, gate, requires, parent }: Step): readonly GraphEdge[] {
  const inherited = parent !== undefined && plan.byId.get(parent)?.requires === requires;
  const grantors = requires === undefined || inherited ? [] : listGrantingGates(plan, requires);

  return [
    ...(gate?.dependsOn ?? []).map((upstream) => createEdge(upstream, id, "depends_on")),
    ...grantors.map((grantor) => createEdge(grantor.id, id, "requires", requires)),
  ];
}

function createEdge(from: string, to: string, kind: GraphEdge["kind"], label?: string): GraphEdge {
  return { from, to, kind, label: label ?? null };
}
