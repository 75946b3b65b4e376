/** Strongly connected components of a graph whose nodes are objects. */
import { type GraphNode, stronglyConnected } from "./graph.js";

/** `nodes` are in order of index. A component comes before every other one that it reaches. */
export function findComponents<Node extends GraphNode<Node>>(nodes: readonly Node[]): Node[][] {
  const edges = nodes.map(({ successors }) => successors.map(({ index }) => index));
  return stronglyConnected(edges)
    .reverse()
    .map((members) => members.map((index) => nodes[index]));
}
