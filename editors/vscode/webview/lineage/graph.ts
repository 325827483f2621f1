import type { Lineage, LineageNode } from "../../src/protocol";

export type Id = LineageNode["id"];

/** For each statement that shares a tgd with others, the statement whose tgd that is. */
export function composedGroups(nodes: LineageNode[]): Map<Id, LineageNode> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const absorber = (node: LineageNode): LineageNode | undefined => byId.get(node.composedInto ?? NaN);
  const groups = new Map<Id, LineageNode>();
  for (const node of nodes) {
    const chain = new Set([node]);
    for (const link of chain) chain.add(absorber(link) ?? link);
    const head = [...chain].at(-1) ?? node;
    if (head !== node) groups.set(node.id, head).set(head.id, head);
  }
  return groups;
}

/** The statement, all that it needs and all that needs it. */
export function relatives({ edges }: Lineage, id: Id): Set<Id> {
  const reach = (near: "from" | "to", far: "from" | "to"): Set<Id> => {
    const reached = new Set([id]);
    for (const current of reached) {
      for (const edge of edges) if (edge[near] === current) reached.add(edge[far]);
    }
    return reached;
  };
  return new Set([...reach("from", "to"), ...reach("to", "from")]);
}
