import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { Lineage, LineageNode } from "../../src/protocol";
import { composedGroups, type Id } from "./graph";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Layout {
  width: number;
  height: number;
  nodes: { node: LineageNode; box: Box }[];
  groups: { head: LineageNode; box: Box }[];
  edges: { from: Id; to: Id; points: Point[] }[];
}

const NODE_HEIGHT = 42;

/** Places the statements from left to right, with those of one tgd together. */
export function arrange({ nodes, edges }: Lineage, widthOf: (node: LineageNode) => number): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ compound: true });
  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 20, ranksep: 44, marginx: 12, marginy: 12 });
  const nodeKey = (id: Id): string => `node ${id}`;
  const groupKey = (id: Id): string => `group ${id}`;

  const groups = composedGroups(nodes);
  const heads = [...new Set(groups.values())];
  for (const head of heads) graph.setNode(groupKey(head.id), { width: 0, height: 0 });
  for (const node of nodes) graph.setNode(nodeKey(node.id), { width: widthOf(node), height: NODE_HEIGHT });
  for (const [id, head] of groups) graph.setParent(nodeKey(id), groupKey(head.id));
  const drawn = edges.filter(({ from, to }) => graph.hasNode(nodeKey(from)) && graph.hasNode(nodeKey(to)));
  for (const { from, to } of drawn) graph.setEdge(nodeKey(from), nodeKey(to), {});
  layout(graph);

  const box = (key: string): Box => {
    const { x = 0, y = 0, width, height } = graph.node(key);
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const route = (from: Id, to: Id): Point[] => {
    const [start, end] = [box(nodeKey(from)), box(nodeKey(to))];
    const bends = graph.edge(nodeKey(from), nodeKey(to)).points?.slice(2, -2) ?? [];
    return [
      { x: start.x + start.width, y: start.y + start.height / 2 },
      ...bends,
      { x: end.x, y: end.y + end.height / 2 },
    ];
  };
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    nodes: nodes.map((node) => ({ node, box: box(nodeKey(node.id)) })),
    groups: heads.map((head) => ({ head, box: box(groupKey(head.id)) })),
    edges: drawn.map(({ from, to }) => ({ from, to, points: route(from, to) })),
  };
}
