// Computes the positions of a run graph's nodes and edges with dagre.

import dagre from "@dagrejs/dagre";
import type { GraphEdge, GraphNode, GraphView } from "../../../../src/project/queries/views.ts";

interface Point {
  readonly x: number;
  readonly y: number;
}

/** A rectangle whose `x` and `y` are its centre. */
export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

export interface GraphLayout {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly (GraphNode & { readonly box: Box })[];
  readonly groups: readonly { readonly id: string; readonly box: Box }[];
  readonly edges: readonly PlacedEdge[];
}

export interface PlacedEdge extends GraphEdge {
  readonly key: string;
  readonly path: string;
  readonly caption: string;
  readonly middle: Box;
}

const nodeSize = { width: 172, height: 62 };
const letterWidth = 6.4;

export function layOut({ nodes, edges }: GraphView): GraphLayout {
  const graph = new dagre.graphlib.Graph({ compound: true });
  const place = new Map(nodes.map(({ id }, index) => [id, index]));
  const groups = nodes.filter(({ kind }) => kind === "parallel");
  const getBox = (name: string): Box => graph.node(name) as Box;

  // Dagre uses names as keys of plain objects, so it gets indexes and never a user's ids.
  const getNodeName = (id: string): string => `step ${place.get(id)}`;

  graph.setGraph({ nodesep: 14, edgesep: 10, ranksep: 12, marginx: 14, marginy: 18 });
  for (const { id } of groups) graph.setNode(`around ${getNodeName(id)}`, {});
  for (const { id, parent } of nodes) {
    graph.setNode(getNodeName(id), { ...nodeSize });
    if (parent) graph.setParent(getNodeName(id), `around ${getNodeName(parent)}`);
  }

  // Each edge passes through a node of its own, which holds its label and separates parallel edges. All edges
  // are laid out downwards, so that a jump back does not disturb the order of the workflow file.
  const routed = edges.map((edge, index) => {
    const key = `edge ${index}`;
    const caption = formatEdgeLabel(edge);
    const backwards = (place.get(edge.from) ?? 0) > (place.get(edge.to) ?? 0);
    const upper = getNodeName(backwards ? edge.to : edge.from);
    const lower = getNodeName(backwards ? edge.from : edge.to);
    const weight = edge.kind === "order" ? 8 : 1;

    graph.setNode(key, { width: caption ? caption.length * letterWidth + 8 : 1, height: caption ? 18 : 10 });
    graph.setEdge(upper, key, { weight });
    if (upper !== lower) graph.setEdge(key, lower, { weight });

    return { edge, key, caption, backwards, upper, lower };
  });
  dagre.layout(graph);

  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    nodes: nodes.map((node) => ({ ...node, box: getBox(getNodeName(node.id)) })),
    groups: groups.map(({ id }) => ({ id, box: getBox(`around ${getNodeName(id)}`) })),
    edges: routed.map(({ edge, key, caption, backwards, upper, lower }) => {
      const down: Point[] = graph.edge(upper, key).points.slice(0, -1);
      const onward: Point[] =
        upper === lower
          ? down.toReversed().map(({ x, y }) => ({ x: x + 14, y }))
          : graph.edge(key, lower).points.slice(1);
      const points = [...down, getBox(key), ...onward];

      return {
        ...edge,
        key,
        caption,
        middle: getBox(key),
        path: buildCurvePath(backwards ? points.toReversed() : points),
      };
    }),
  };
}

function formatEdgeLabel({ kind, label }: GraphEdge): string {
  if (label === null) return "";

  return kind === "on" ? `on ${label.replaceAll("_", " ")}` : `grants ${label.slice(0, 24)}`;
}

function buildCurvePath(points: readonly Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (index === 0) return `M${x},${y}`;

      return next ? `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}` : `L${x},${y}`;
    })
    .join("");
}
