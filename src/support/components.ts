/** Strongly connected components, by Kosaraju's two searches. Nothing recurses. */
import { type GraphNode, reversePostorder } from "./graph.js";

/** `nodes` are in order of index. A component comes before every other one that it reaches. */
export function findComponents<Node extends GraphNode<Node>>(nodes: readonly Node[]): Node[][] {
  interface Mirror extends GraphNode<Mirror> {
    readonly successors: Mirror[];
  }
  // The search needs one entry that reaches everything.
  const mirrors: Mirror[] = [null, ...nodes].map((_, index) => ({ index, successors: [], predecessors: [] }));
  for (const node of nodes) {
    mirrors[0].successors.push(mirrors[node.index + 1]);
    for (const next of node.successors) mirrors[node.index + 1].successors.push(mirrors[next.index + 1]);
  }
  const isPlaced = new Uint8Array(nodes.length);
  const components: Node[][] = [];
  for (const { index } of reversePostorder(mirrors).slice(1)) {
    if (isPlaced[index - 1]) continue;
    isPlaced[index - 1] = 1;
    const members = [nodes[index - 1]];
    for (const member of members) {
      for (const from of member.predecessors) {
        if (!isPlaced[from.index]) members.push(from);
        isPlaced[from.index] = 1;
      }
    }
    components.push(members);
  }
  return components;
}
